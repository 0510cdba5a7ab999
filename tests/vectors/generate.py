"""Write the vectors that README.md describes.

Inputs are put together here from plain CBOR and the primitives, not with `watz_sdk.formats`, so
that they test it as much as they test the C side.
"""

import hashlib
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from cbor2 import CBORTag, dumps, loads
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from watz_sdk.codes import Code


def sha256(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


class Key:
    def __init__(self, label: str) -> None:
        self.scalar = sha256(b"WATZ test key, not secret: " + label.encode())
        self.private = ec.derive_private_key(int.from_bytes(self.scalar), ec.SECP256R1())
        self.point = self.private.public_key().public_bytes(
            serialization.Encoding.X962, serialization.PublicFormat.UncompressedPoint
        )

    def sign(self, data: bytes) -> bytes:
        der = self.private.sign(data, ec.ECDSA(hashes.SHA256(), deterministic_signing=True))
        return b"".join(half.to_bytes(32) for half in utils.decode_dss_signature(der))


ROOT, RELEASE, VERIFIER, BOARD, STRANGER, ATTESTER_EPHEMERAL, VERIFIER_EPHEMERAL = map(
    Key, ["root", "release", "verifier", "board", "stranger", "attester", "server"]
)
KEYS_TYPE, BUNDLE_TYPE, LAUNCH_TYPE, DESIRED_TYPE = (
    f"application/watz-{name}" for name in ("keys", "bundle", "launch", "desired")
)
EVIDENCE_TYPE = "application/eat+cwt"


def signed(key: Key, content_type: str, payload: Any, algorithm: int = -7) -> bytes:
    payload = payload if isinstance(payload, bytes) else dumps(payload)
    protected = dumps({1: algorithm, 3: content_type})
    signature = key.sign(dumps(["Signature1", protected, b"", payload]))
    return dumps(CBORTag(18, [protected, {4: sha256(key.point)[:8]}, payload, signature]))


def seal(key: bytes, number: int, text: bytes) -> bytes:
    return AESGCM(key).encrypt(number.to_bytes(12), text, None)


def flipped(data: bytes, index: int = -1) -> bytes:
    changed = bytearray(data)
    changed[index] ^= 1
    return bytes(changed)


def but(items: Any, index: int | str, value: Any) -> Any:
    changed = items.copy()
    changed[index] = value
    return changed


def line(form: str, case: str, code: Code, data: bytes, /, **fields: Any) -> str:
    words = [form, case, str(int(code))]
    for name, value in {"input": data, **fields}.items():
        for item in value if isinstance(value, list) else [value]:
            item = item.encode() if isinstance(item, str) else item
            words.append(f"{name}={item.hex() if isinstance(item, bytes) else int(item)}")
    return " ".join(words)


OFF_CURVE = flipped(STRANGER.point)
DEVICE = sha256(BOARD.point)[:16]
AOT = b"\0aot" + bytes(range(60))
WASM_HASH, OPTEE_HASH, TA_HASH, NONCE = map(sha256, [b"wasm", b"optee", b"ta", b"nonce"])
MANIFEST = {
    "memory": 16 << 20,
    "secrets": ["default", "model-2"],
    "verifiers": ["peer.test:8443"],
    "storage": 64 << 20,
    "cpu": 50,
    "connect": ["tcp://peer.test:443", "udp://[::1]:53"],
    "listen": ["tcp://127.0.0.1:8080"],
    "streams": ["sensor"],
    "confidential": False,
    "health": [10, 5, 120],
}
RELEASE_ID = sha256(WASM_HASH + dumps(MANIFEST))
KEY_LIST = [1, 7, [RELEASE.point], [VERIFIER.point, STRANGER.point], [STRANGER.point]]
HEADER = [1, "aarch64-wamr2.4.3-1", dumps(MANIFEST), WASM_HASH, sha256(AOT)]
LAUNCH = [1, DEVICE, "iris", 300, RELEASE_ID, [b"--fast", b"", b"\xff"], [b"MODE=a=b", b"E="]]
LAUNCH += [4, 7, 5, 200]
IDENTITY = ["iris", RELEASE_ID, WASM_HASH, sha256(AOT), sha256(dumps(LAUNCH)), 300, 2]


def bundle(header: Any = HEADER, aot: bytes = AOT, key: Key = RELEASE) -> bytes:
    return dumps([1, signed(key, BUNDLE_TYPE, header), aot])


BUNDLE_HASH = sha256(bundle())
SIGNED_LAUNCH = signed(RELEASE, LAUNCH_TYPE, LAUNCH)
DESIRED_APP = ["iris", SIGNED_LAUNCH, RELEASE_ID, BUNDLE_HASH, len(bundle()), True]
DESIRED = [1, DEVICE, 1 << 32, [DESIRED_APP]]
APP_STATE = ["iris", RELEASE_ID, 300, "rolled_back", 49, 134, "out of bounds", 7, NONCE, b"bye\n"]
BOARD_FACTS = {"target": "aarch64-wamr2.4.3-1", "secure_memory": 15 << 20, "free_disk": 1 << 33}
LOG = [1, "iris", bytes(range(8)), 70000, 2, b"hello\n"]
ENROLMENT = [1, "certificate\n", "authority\n", "broker.test", 8883]

SESSION = bytes(range(16))
SECRET = bytes(index % 251 for index in range(65536 + 100))


def handshake(key: Key = VERIFIER, point: bytes = VERIFIER_EPHEMERAL.point) -> dict[str, Any]:
    transcript = b"WATZ1 handshake" + ATTESTER_EPHEMERAL.point + SESSION + point + key.point
    signature = key.sign(transcript)
    anchor = sha256(transcript + signature)
    shared = VERIFIER_EPHEMERAL.private.exchange(ec.ECDH(), ATTESTER_EPHEMERAL.private.public_key())
    both = HKDF(hashes.SHA256(), 32, anchor, b"WATZ1 keys").derive(shared)
    msg1 = [1, 1, SESSION, point, key.point, signature, seal(both[16:], 0, b"")]
    return {"msg1": msg1, "shared": shared, "anchor": anchor, "up": both[:16], "down": both[16:]}


MSG1, SHARED, ANCHOR, UP, DOWN = handshake().values()
ATTESTER = {
    "attester_private": ATTESTER_EPHEMERAL.scalar,
    "attester_point": ATTESTER_EPHEMERAL.point,
    "trusted": VERIFIER.point,
}


def claims(kind: int = 2, anchor: bytes = ANCHOR) -> dict[int, Any]:
    values = [kind, BOARD.point, "qemu-small", True, True, 5, OPTEE_HASH, TA_HASH]
    values += [] if kind == 1 else [IDENTITY]
    standard = {10: anchor, 256: b"\x01" + DEVICE, 262: True, 265: "urn:watz:evidence:1"}
    return standard | {-70001 - index: value for index, value in enumerate(values)}


EVIDENCE = signed(BOARD, EVIDENCE_TYPE, claims())
MSG2 = [1, 2, SESSION, seal(UP, 0, dumps(["default", EVIDENCE]))]


def verdict(code: int, version: int, size: int, lease: int = 0) -> bytes:
    return seal(DOWN, 1, struct.pack(">IIII", code, version, lease, size))


def good_evidence(case: str, payload: dict[int, Any], **more: Any) -> str:
    names = ["kind", "key", "board", "emulated", "protected", "version", "optee_hash", "ta_hash"]
    inside = {name: payload[-70001 - index] for index, name in enumerate(names)}
    names = ["app", "release", "wasm_hash", "aot_hash", "launch_hash", "launch_sequence"]
    inside |= dict(zip([*names, "reset_count"], payload.get(-70009, []), strict=False))
    inside |= {"anchor": payload[10], "device_id": DEVICE, "secure_boot": payload[262]}
    document = signed(BOARD, EVIDENCE_TYPE, payload)
    return line("evidence", case, Code.OK, document, payload=dumps(payload), **inside, **more)


def good(form: str, case: str, items: list[Any], names: str, **more: Any) -> str:
    """A versioned array whose items are called `names`."""
    inside = dict(zip(names.split(), items[1:], strict=True))
    return line(form, case, Code.OK, dumps(items), **inside, **more)


def columns(rows: list[list[Any]], names: str) -> dict[str, list[Any]]:
    return {name: [row[index] for row in rows] for index, name in enumerate(names.split())}


def good_documents() -> Iterator[str]:
    key_list = signed(ROOT, KEYS_TYPE, KEY_LIST)
    inside: dict[str, Any] = {"serial": 7, "release_key": KEY_LIST[2], "verifier_key": KEY_LIST[3]}
    inside["publish_key"] = KEY_LIST[4]
    yield line("key-list", "plain", Code.OK, key_list, signer=ROOT.point, **inside)

    full = {"memory": 512 << 20, "secrets": ["s" * 63] * 16, "verifiers": ["v" * 255] * 8}
    full |= {"storage": 4 << 30, "cpu": 100, "connect": ["tcp://" + "h" * 122] * 16}
    full |= {"listen": ["udp://" + "h" * 122] * 8, "streams": ["s" * 63] * 16}
    full |= {"confidential": True, "health": [86399, 86400, 86400]}
    bare = {"memory": 65536, "secrets": [], "verifiers": [], "storage": 0, "cpu": 1}
    bare |= {"connect": [], "listen": [], "streams": [], "confidential": False, "health": [0, 0, 1]}
    names = ["memory", "secret", "verifier", "storage", "cpu", "connect", "listen", "stream"]
    names += ["confidential", "health"]
    for case, manifest in {"plain": MANIFEST, "at-the-limits": full, "bare": bare}.items():
        inside = dict(zip(names, manifest.values(), strict=True))
        yield line("manifest", case, Code.OK, dumps(manifest), **inside)

    inside = dict(zip(["manifest", "wasm_hash", "aot_hash"], HEADER[2:], strict=True))
    inside |= {"aot": AOT, "release": RELEASE_ID, "bundle_hash": BUNDLE_HASH}
    yield line("bundle", "plain", Code.OK, bundle(), signer=RELEASE.point, **inside)

    run = [1, DEVICE, "_run-0123456789abcdef", 0, RELEASE_ID, [], [], 0, 0, 0, 0]
    most = [
        1,
        DEVICE,
        "a" * 63,
        2**64 - 1,
        RELEASE_ID,
        [b"x"] * 256,
        [b"A=1"] * 256,
        *[2**64 - 1] * 4,
    ]
    names = [
        "device_id",
        "app",
        "sequence",
        "release",
        "argument",
        "environment",
        "volume_generation",
        "version",
        "minimum_version",
        "oldest_sequence",
    ]
    for case, record in {"plain": LAUNCH, "watz-run": run, "at-the-limits": most}.items():
        inside = dict(zip(names, record[1:], strict=True)) | {"launch_hash": sha256(dumps(record))}
        document = signed(RELEASE, LAUNCH_TYPE, record)
        yield line("launch", case, Code.OK, document, signer=RELEASE.point, **inside)

    for case, state in {"one-app": DESIRED, "no-apps": [1, DEVICE, 1, []]}.items():
        inside = {"device_id": DEVICE, "sequence": state[2]}
        inside |= columns(state[3], "app launch release bundle_hash bundle_size run")
        document = signed(RELEASE, DESIRED_TYPE, state)
        yield line("desired-state", case, Code.OK, document, signer=RELEASE.point, **inside)

    yield good_evidence("platform", claims(1) | {262: False, -70005: False})
    yield good_evidence("app", claims(3, bytes(range(64))) | {-70004: False})


def good_messages() -> Iterator[str]:
    yield good("challenge", "plain", [1, NONCE], "nonce")
    anchor = sha256(b"WATZ1 enrol" + NONCE + b"request")
    request = [1, NONCE, b"request", signed(BOARD, EVIDENCE_TYPE, claims(1, anchor))]
    yield good("enrol-request", "plain", request, "nonce request evidence", anchor=anchor)
    yield good("enrolment", "plain", ENROLMENT, "certificate authority host port")
    running = ["other", RELEASE_ID, 1, "trial", 0, 0, "", 0, b"", b""]
    for case, sequence, apps in [("first", 0, []), ("two-apps", 9, [APP_STATE, running])]:
        names = "app release launch_sequence phase code exit_status detail"
        inside = columns(apps, f"{names} actual_sequence actual_release output")
        state = dumps([1, sequence, apps, *BOARD_FACTS.values()])
        yield line("state", case, Code.OK, state, sequence=sequence, **inside, **BOARD_FACTS)
    desired = [1, signed(ROOT, KEYS_TYPE, KEY_LIST), signed(RELEASE, DESIRED_TYPE, DESIRED)]
    yield good("desired", "plain", desired, "key_list desired_state")
    for case, base in {"plain": b"", "delta": NONCE}.items():
        yield good("fetch", case, [1, BUNDLE_HASH, 262144, base], "bundle_hash offset base")
        chunk = [1, BUNDLE_HASH, 0, b"a frame", base]
        yield good("chunk", case, chunk, "bundle_hash offset packed base")
    yield good("log", "plain", LOG, "app run offset stream data")
    yield line("msg3", "empty-secret", Code.OK, verdict(0, 1, 0), down=DOWN, version=1, data=b"")


def whole_handshake() -> Iterator[str]:
    inside: dict[str, Any] = {
        "attester_point": ATTESTER_EPHEMERAL.point,
        "verifier_private": VERIFIER_EPHEMERAL.scalar,
        "verifier_key_private": VERIFIER.scalar,
    }
    yield line("msg0", "whole", Code.OK, dumps([1, 0, ATTESTER_EPHEMERAL.point]), **inside)
    inside = {"session": SESSION, "verifier_point": VERIFIER_EPHEMERAL.point, "shared": SHARED}
    inside |= {"anchor": ANCHOR, "up": UP, "down": DOWN}
    yield line("msg1", "whole", Code.OK, dumps(MSG1), **ATTESTER, **inside)
    yield good_evidence("whole", claims(), attestation_private=BOARD.scalar)
    inside = {"session": SESSION, "secret": "default", "evidence": EVIDENCE}
    yield line("msg2", "whole", Code.OK, dumps(MSG2), up=UP, **inside)
    records = seal(DOWN, 2, SECRET[:65536]) + seal(DOWN, 3, SECRET[65536:])
    msg3 = verdict(0, 3, len(SECRET)) + records
    yield line("msg3", "whole", Code.OK, msg3, down=DOWN, version=3, data=SECRET)


Row = tuple[str, Code, bytes]
MALFORMED, VERSION = Code.MALFORMED, Code.UNSUPPORTED_VERSION


def bad_envelopes(key: Key, content_type: str, payload: Any) -> Iterator[Row]:
    document = signed(key, content_type, payload)
    parts = list(loads(document).value)

    def with_part(index: int, value: Any) -> bytes:
        return dumps(CBORTag(18, but(parts, index, value)))

    yield "empty", MALFORMED, b""
    yield "unsigned", MALFORMED, dumps(payload)
    yield "no-tag", MALFORMED, document[1:]
    yield "other-tag", MALFORMED, b"\xd1" + document[1:]
    yield "indefinite-array", MALFORMED, b"\xd2\x9f" + document[2:] + b"\xff"
    yield "cut", MALFORMED, document[:-1]
    yield "trailing-byte", MALFORMED, document + b"\0"
    yield "other-algorithm", MALFORMED, signed(key, content_type, payload, algorithm=-35)
    yield "no-key-id", MALFORMED, with_part(1, {})
    yield "unknown-header", MALFORMED, with_part(1, {**parts[1], 5: b""})
    yield "short-signature", MALFORMED, with_part(3, parts[3][:-1])
    yield "other-type", Code.WRONG_DOCUMENT, signed(key, "application/watz-other", payload)
    yield "other-signer", Code.UNKNOWN_SIGNER, signed(STRANGER, content_type, payload)
    yield "signature-bit", Code.BAD_SIGNATURE, flipped(document)
    yield "zero-signature", Code.BAD_SIGNATURE, with_part(3, bytes(64))
    yield "payload-bit", Code.BAD_SIGNATURE, with_part(2, flipped(parts[2], 8))
    yield "payload-trailing-byte", MALFORMED, signed(key, content_type, dumps(payload) + b"\0")
    if isinstance(payload, list):
        yield "payload-version-2", VERSION, signed(key, content_type, but(payload, 0, 2))
        yield "payload-extra-item", MALFORMED, signed(key, content_type, [*payload, 0])


def bad_key_lists() -> Iterator[Row]:
    yield from bad_envelopes(ROOT, KEYS_TYPE, KEY_LIST)
    for case, code, index, value in [
        ("negative-serial", MALFORMED, 1, -1),
        ("no-release-key", MALFORMED, 2, []),
        ("no-publish-key", MALFORMED, 4, []),
        ("five-verifier-keys", MALFORMED, 3, [VERIFIER.point] * 5),
        ("short-point", MALFORMED, 2, [RELEASE.point[:33]]),
        ("point-off-curve", Code.BAD_POINT, 2, [OFF_CURVE]),
    ]:
        yield case, code, signed(ROOT, KEYS_TYPE, but(KEY_LIST, index, value))


def bad_manifests() -> Iterator[Row]:
    for case, key, value in [
        ("memory-not-pages", "memory", 65537),
        ("memory-over-limit", "memory", (512 << 20) + 65536),
        ("memory-as-float", "memory", 65536.0),
        ("seventeen-secrets", "secrets", ["s"] * 17),
        ("upper-case-secret", "secrets", ["Model"]),
        ("secret-with-newline", "secrets", ["model\n"]),
        ("long-secret", "secrets", ["s" * 64]),
        ("secret-as-bytes", "secrets", [b"model"]),
        ("nine-verifiers", "verifiers", ["v"] * 9),
        ("empty-verifier", "verifiers", [""]),
        ("long-verifier", "verifiers", ["v" * 256]),
        ("storage-over-limit", "storage", (4 << 30) + 1),
        ("no-cpu", "cpu", 0),
        ("cpu-over-limit", "cpu", 101),
        ("seventeen-peers", "connect", ["tcp://h:1"] * 17),
        ("address-without-scheme", "connect", ["peer.test:443"]),
        ("only-a-scheme", "connect", ["tcp://"]),
        ("address-with-nul", "connect", ["tcp://h\0:1"]),
        ("long-address", "connect", ["tcp://" + "h" * 123]),
        ("nine-listeners", "listen", ["tcp://h:1"] * 9),
        ("other-scheme", "listen", ["unix:///run/socket"]),
        ("seventeen-streams", "streams", ["s"] * 17),
        ("stream-as-path", "streams", ["/dev/mem"]),
        ("confidential-as-number", "confidential", 1),
        ("short-health", "health", [1, 2]),
        ("timeout-within-period", "health", [5, 0, 5]),
        ("timeout-over-limit", "health", [5, 0, 86401]),
        ("unknown-key", "threads", 1),
    ]:
        yield case, MALFORMED, dumps(but(MANIFEST, key, value))
    yield "keys-out-of-order", MALFORMED, dumps(dict(reversed(MANIFEST.items())))
    yield "missing-key", MALFORMED, dumps({"memory": 65536, "secrets": []})
    yield "repeated-key", MALFORMED, b"\xab" + dumps(MANIFEST)[1:] + dumps("streams") + b"\x80"
    longer = dumps(MANIFEST).replace(dumps(16 << 20), b"\x1b" + (16 << 20).to_bytes(8))
    yield "integer-not-shortest", MALFORMED, longer


def bad_bundles() -> Iterator[Row]:
    for case, code, header in bad_envelopes(RELEASE, BUNDLE_TYPE, HEADER):
        yield f"header-{case}", code, dumps([1, header, AOT])
    yield "bare-aot", MALFORMED, AOT
    yield "version-2", VERSION, b"\x83\x02" + bundle()[2:]
    yield "trailing-byte", MALFORMED, bundle() + b"\0"
    yield "launch-record-as-header", Code.WRONG_DOCUMENT, dumps([1, SIGNED_LAUNCH, AOT])
    yield "code-bit", Code.CODE_ALTERED, bundle(aot=flipped(AOT))
    yield "other-target", Code.WRONG_TARGET, bundle(but(HEADER, 1, "x86_64-wamr2.4.3-1"))
    yield "short-hash", MALFORMED, bundle(but(HEADER, 3, WASM_HASH[:31]))
    yield "bad-manifest", MALFORMED, bundle(but(HEADER, 2, dumps(but(MANIFEST, "memory", 1))))
    yield "header-over-limit", Code.TOO_LARGE, bundle(but(HEADER, 1, "t" * 8192))


def bad_launch_records() -> Iterator[Row]:
    yield from bad_envelopes(RELEASE, LAUNCH_TYPE, LAUNCH)
    for case, code, index, value in [
        ("short-device-id", MALFORMED, 1, DEVICE[:15]),
        ("empty-app", MALFORMED, 2, ""),
        ("app-as-path", MALFORMED, 2, "../iris"),
        ("app-with-nul", MALFORMED, 2, "iris\0"),
        ("short-run-name", MALFORMED, 2, "_run-0123"),
        ("short-release", MALFORMED, 4, RELEASE_ID[:31]),
        ("list-of-releases", MALFORMED, 4, [RELEASE_ID]),
        ("argument-with-nul", MALFORMED, 5, [b"a\0b"]),
        ("argument-as-text", MALFORMED, 5, ["a"]),
        ("257-arguments", MALFORMED, 5, [b"a"] * 257),
        ("variable-without-equals", MALFORMED, 6, [b"NAME"]),
        ("variable-without-name", MALFORMED, 6, [b"=value"]),
        ("variable-with-nul", MALFORMED, 6, [b"A=\0"]),
        ("negative-volume-generation", MALFORMED, 7, -1),
        ("negative-minimum-version", MALFORMED, 9, -1),
        ("over-limit", Code.TOO_LARGE, 5, [b"a" * 32768]),
    ]:
        yield case, code, signed(RELEASE, LAUNCH_TYPE, but(LAUNCH, index, value))


def bad_desired_states() -> Iterator[Row]:
    yield from bad_envelopes(RELEASE, DESIRED_TYPE, DESIRED)
    for case, apps in [
        ("seventeen-apps", [but(DESIRED_APP, 0, f"app{n}") for n in range(17)]),
        ("run-name", [but(DESIRED_APP, 0, "_run-0123456789abcdef")]),
        ("short-bundle-hash", [but(DESIRED_APP, 3, BUNDLE_HASH[:31])]),
        ("run-as-number", [but(DESIRED_APP, 5, 1)]),
        ("app-cut", [DESIRED_APP[:-1]]),
    ]:
        yield case, MALFORMED, signed(RELEASE, DESIRED_TYPE, but(DESIRED, 3, apps))


def bad_evidence() -> Iterator[Row]:
    yield from bad_envelopes(BOARD, EVIDENCE_TYPE, claims())
    for case, code, key, value in [
        ("short-anchor", MALFORMED, 10, bytes(7)),
        ("long-anchor", MALFORMED, 10, bytes(65)),
        ("other-ueid", MALFORMED, 256, b"\x01" + bytes(16)),
        ("boolean-as-number", MALFORMED, 262, 1),
        ("other-profile", MALFORMED, 265, "urn:watz:evidence:2"),
        ("platform-with-app", MALFORMED, -70001, 1),
        ("unknown-kind", MALFORMED, -70001, 5),
        ("key-off-curve", Code.BAD_POINT, -70002, OFF_CURVE),
        ("over-limit", Code.TOO_LARGE, -70003, "b" * 1024),
        ("unknown-claim", MALFORMED, -70010, 0),
    ]:
        yield case, code, signed(BOARD, EVIDENCE_TYPE, but(claims(), key, value))
    yield "channel-without-app", MALFORMED, signed(BOARD, EVIDENCE_TYPE, but(claims(1), -70001, 2))


def bad_arrays(items: list[Any], *defects: tuple[str, Code, int, Any]) -> Iterator[Row]:
    data = dumps(items)
    yield "empty", MALFORMED, b""
    yield "version-2", VERSION, dumps(but(items, 0, 2))
    yield "version-not-shortest", MALFORMED, data[:1] + b"\x18\x01" + data[2:]
    yield "indefinite-array", MALFORMED, b"\x9f" + data[1:] + b"\xff"
    yield "extra-item", MALFORMED, dumps([*items, 0])
    yield "cut", MALFORMED, data[:-1]
    yield "trailing-byte", MALFORMED, data + b"\0"
    for case, code, index, value in defects:
        yield case, code, dumps(but(items, index, value))


def bad_msg1s() -> Iterator[Row]:
    yield from bad_arrays(
        MSG1,
        ("other-step", MALFORMED, 1, 2),
        ("session-bit", Code.FALSE_VERIFIER, 2, flipped(SESSION)),
        ("point-swapped", Code.FALSE_VERIFIER, 3, STRANGER.point),
        ("signature-bit", Code.FALSE_VERIFIER, 5, flipped(MSG1[5])),
        ("confirmation-bit", Code.MESSAGE_ALTERED, 6, flipped(MSG1[6])),
    )
    yield "untrusted-key", Code.FALSE_VERIFIER, dumps(handshake(key=STRANGER)["msg1"])
    yield "signed-point-off-curve", Code.BAD_POINT, dumps(handshake(point=OFF_CURVE)["msg1"])


def bad_msg3s() -> Iterator[Row]:
    head, record = verdict(0, 1, 5), seal(DOWN, 2, b"model")
    yield "refusal", Code.DEVICE_REVOKED, verdict(Code.DEVICE_REVOKED, 0, 0)
    yield "refusal-with-size", MALFORMED, verdict(Code.DEVICE_REVOKED, 0, 5)
    yield "refusal-with-lease", MALFORMED, verdict(Code.DEVICE_REVOKED, 0, 0, 60)
    yield "empty", Code.STREAM_CUT, b""
    yield "verdict-bit", Code.MESSAGE_ALTERED, flipped(head, 0) + record
    yield "no-records", Code.STREAM_CUT, head
    yield "cut", Code.STREAM_CUT, head + record[:-1]
    yield "record-bit", Code.MESSAGE_ALTERED, head + flipped(record, 0)
    yield "record-out-of-order", Code.MESSAGE_ALTERED, head + seal(DOWN, 3, b"model")
    yield "record-reflected", Code.MESSAGE_ALTERED, head + seal(UP, 2, b"model")
    yield "over-limit", Code.TOO_LARGE, verdict(0, 1, (256 << 20) + 1)


def bad_inputs() -> Iterator[str]:
    release = {"signer": RELEASE.point}
    tables: dict[str, tuple[dict[str, Any], Iterator[Row]]] = {
        "key-list": ({"signer": ROOT.point}, bad_key_lists()),
        "manifest": ({}, bad_manifests()),
        "bundle": (release, bad_bundles()),
        "launch": (release, bad_launch_records()),
        "desired-state": (release, bad_desired_states()),
        "evidence": ({}, bad_evidence()),
        "msg1": (ATTESTER, bad_msg1s()),
        "msg3": ({"down": DOWN}, bad_msg3s()),
    }
    arrays = {
        "msg0": bad_arrays(
            [1, 0, ATTESTER_EPHEMERAL.point],
            ("point-off-curve", Code.BAD_POINT, 2, OFF_CURVE),
            ("point-zero", Code.BAD_POINT, 2, b"\x04" + bytes(64)),
            ("point-compressed", MALFORMED, 2, b"\x02" + STRANGER.point[1:33]),
        ),
        "msg2": bad_arrays(
            MSG2,
            ("sealed-bit", Code.MESSAGE_ALTERED, 3, flipped(MSG2[3], 0)),
            ("unknown-reserved-name", MALFORMED, 3, seal(UP, 0, dumps(["_other", EVIDENCE]))),
            ("bad-secret-name", MALFORMED, 3, seal(UP, 0, dumps(["No", EVIDENCE]))),
        ),
        "challenge": bad_arrays([1, NONCE], ("short-nonce", MALFORMED, 1, NONCE[:31])),
        "enrol-request": bad_arrays([1, NONCE, b"request", EVIDENCE]),
        "enrolment": bad_arrays(ENROLMENT, ("port-over-limit", MALFORMED, 4, 65536)),
        "state": bad_arrays(
            [1, 9, [APP_STATE], *BOARD_FACTS.values()],
            ("long-output", MALFORMED, 2, [but(APP_STATE, 9, bytes(1025))]),
            ("unknown-phase", MALFORMED, 2, [but(APP_STATE, 3, "asleep")]),
            ("long-detail", MALFORMED, 2, [but(APP_STATE, 6, "d" * 257)]),
        ),
        "desired": bad_arrays([1, b"keys", b"state"], ("state-as-text", MALFORMED, 2, "state")),
        "fetch": bad_arrays([1, BUNDLE_HASH, 0, b""], ("odd-offset", MALFORMED, 2, 1)),
        "chunk": bad_arrays(
            [1, BUNDLE_HASH, 0, AOT, b""],
            ("short-hash", MALFORMED, 1, bytes(31)),
            ("short-base", MALFORMED, 4, bytes(31)),
        ),
        "log": bad_arrays(LOG, ("stream-3", MALFORMED, 4, 3), ("no-bytes", MALFORMED, 5, b"")),
    }
    tables |= {form: ({"up": UP} if form == "msg2" else {}, rows) for form, rows in arrays.items()}
    for form, (given, rows) in tables.items():
        yield from (line(form, case, code, data, **given) for case, code, data in rows)


def files() -> dict[str, str]:
    contents = {
        "good.txt": [*good_documents(), *good_messages()],
        "handshake.txt": list(whole_handshake()),
        "bad.txt": list(bad_inputs()),
    }
    notice = "# Written by generate.py; README.md describes the lines."
    return {name: "\n".join([notice, *lines, ""]) for name, lines in contents.items()}


if __name__ == "__main__":
    for name, text in files().items():
        Path(__file__).with_name(name).write_text(text)
