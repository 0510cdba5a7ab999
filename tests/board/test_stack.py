from watz_sdk.formats.manifest import Manifest

from .harness import TRAPPED, wat_app

# The store keeps the compiler from making a loop of it.
DEEP = """(module
  (memory (export "memory") 1)
  (func $descend (param $n i32)
    (if (local.get $n) (then
      (call $descend (i32.sub (local.get $n) (i32.const 1)))
      (i32.store (local.get $n) (local.get $n)))))
  (func (export "_start") (call $descend (i32.const 40000))))"""


def test_the_native_stack_grows_with_the_memory_limit(large):
    wasm = wat_app(DEEP)

    assert large.run(wasm, manifest=Manifest(memory=16 << 20)).status == TRAPPED
    assert large.run(wasm, manifest=Manifest(memory=128 << 20)).status == 0
