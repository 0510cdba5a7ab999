"""What our patches and tuning change in the generated code still follows the specification."""

import math

from .harness import wat_app


def saturated(value, bits, sign):
    least, most = (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if sign == "s" else (0, 2**bits - 1)
    return 0 if math.isnan(value) else int(min(max(value, least), most))


def test_saturating_conversions_clamp_and_take_nan_for_zero(small):
    edges = [0.0, 0.75, 1.5, 2.0**31, 2.0**32, 2.0**63, 2.0**64, math.inf, math.nan]
    # Each value comes back from a host call's reach, so that nothing is worked out beforehand.
    checks = [
        f"""({real}.store (i32.const 8) ({real}.const {value})) (drop (call $yield))
        (if (i{bits}.ne (i{bits}.trunc_sat_{real}_{sign} ({real}.load (i32.const 8)))
                        (i{bits}.const {saturated(value, bits, sign)})) (then unreachable))"""
        for value in (*edges, *(-edge for edge in edges))
        for real in ("f32", "f64")
        for bits in (32, 64)
        for sign in "su"
    ]
    wasm = wat_app(f"""(module
        (import "wasi_snapshot_preview1" "sched_yield" (func $yield (result i32)))
        (memory 1) (func (export "_start") {" ".join(checks)}))""")
    assert small.run(wasm).status == 0


def test_a_loop_sees_the_memory_that_it_grows(small):
    wasm = wat_app("""(module (memory 0)
      (func (export "_start") (result i32) (local $page i32) (local $sum i32)
        (loop $grow
          (local.set $page (memory.grow (i32.const 1)))
          (i32.store (i32.shl (local.get $page) (i32.const 16)) (memory.size))
          (br_if $grow (i32.lt_u (local.get $page) (i32.const 9))))
        (loop $add
          (local.set $sum (i32.add (local.get $sum)
                                   (i32.load (i32.shl (local.get $page) (i32.const 16)))))
          (br_if $add (i32.ge_s (local.tee $page (i32.sub (local.get $page) (i32.const 1)))
                                (i32.const 0))))
        (local.get $sum)))""")
    assert small.run(wasm).status == sum(range(1, 11))
