from dataclasses import replace

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID

from watz_sdk.codes import Code
from watz_sdk.formats.keys import new_key
from watz_sdk.formats.refusal import Refusal

from .simulated_board import certificate_request


def refusal_of(board, request):
    with pytest.raises(Refusal) as refusal:
        board.post("/v1/enrol", request.encode())
    return refusal.value.code


def test_certificate_names_the_board_whatever_it_asked_for_and_is_only_for_a_client(fleet):
    board = fleet.board()
    enrolment = board.enrol(certificate_request(board.transport_key, name="gateway"))
    certificate = x509.load_pem_x509_certificate(enrolment.certificate.encode())
    assert certificate.subject.rfc4514_string() == f"CN={board.id}"
    assert certificate.public_key() == board.transport_key.public_key()
    extension = certificate.extensions.get_extension_for_class
    assert list(extension(x509.ExtendedKeyUsage).value) == [ExtendedKeyUsageOID.CLIENT_AUTH]
    assert not extension(x509.BasicConstraints).value.ca
    servers = x509.load_pem_x509_certificate(enrolment.broker_authority.encode())
    with pytest.raises(ValueError, match="issuer"):
        certificate.verify_directly_issued_by(servers)


def test_challenge_serves_once(fleet):
    board = fleet.board()
    request = board.enrolment_request()
    board.post("/v1/enrol", request.encode())
    assert refusal_of(board, request) == Code.REPLAYED


def test_unknown_or_expired_challenge_is_refused(fleet):
    board = fleet.board()
    request = board.enrolment_request()
    assert refusal_of(board, replace(request, nonce=bytes(32))) == Code.UNKNOWN_SESSION
    age = "UPDATE tickets SET expires_at = expires_at - interval '120 s' WHERE id = $1"
    fleet.sql(age, request.nonce)
    assert refusal_of(board, request) == Code.UNKNOWN_SESSION


def test_evidence_does_not_certify_a_key_swapped_in_on_the_way(fleet):
    board = fleet.board()
    swapped = replace(board.enrolment_request(), certificate_request=certificate_request(new_key()))
    assert refusal_of(board, swapped) == Code.ANCHOR_MISMATCH


def test_bad_certificate_request_is_refused(fleet):
    board = fleet.board()
    good = certificate_request(board.transport_key)
    for request, code in [
        (b"not DER", Code.MALFORMED),
        (good.replace(b"gateway", b"gatewax"), Code.BAD_SIGNATURE),
        (certificate_request(ec.generate_private_key(ec.SECP384R1())), Code.BAD_POINT),
    ]:
        assert refusal_of(board, board.enrolment_request(request)) == code
