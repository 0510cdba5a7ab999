import io
from base64 import b64encode

from .harness import approve, c_app


def test_app_with_only_the_published_imports_gets_its_secret(small, client, app):
    wasm = c_app("published_abi")
    approve(client, wasm, app)
    client.set_secret(app, "default", io.BytesIO(b"a model"))
    result = small.run(wasm, app=app)
    assert (result.status, result.stdout) == (0, b"a model")


def test_quote_that_an_app_reads_is_verified_for_a_peer(small, client, app):
    wasm = c_app("quoter")
    approve(client, wasm, app)
    nonce = client.call("POST", "/v1/challenges")["nonce"]
    result = small.run(wasm, app=app, stdin=bytes.fromhex(nonce))
    assert result.stderr == b"short_buffer bad_pointer bad_pointer bad_quote ok"
    evidence = b64encode(result.stdout).decode()
    verified = client.call("POST", "/v1/verify", {"nonce": nonce, "evidence": evidence})
    assert verified["verdict"] == "ok"
