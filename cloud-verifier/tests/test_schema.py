"""Schemathesis makes requests, good and bad, from the API's own description."""

import hypothesis
import pytest
import schemathesis
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import content_type_conformance, response_schema_conformance

from watz_provisioning.services import Services
from watz_verifier.api import ROUTES, create_router

from .fleet import NO_RATE_LIMITS, Fleet, module

CHECKS = [not_a_server_error, content_type_conformance, response_schema_conformance]
schemathesis.serializer.alias(["application/cbor", "application/wasm"], "application/octet-stream")
schema = schemathesis.openapi.from_dict(create_router().state.description)


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    """It holds what the description's examples name."""
    services = Services(tmp_path_factory.mktemp("schema"), variables=NO_RATE_LIMITS)
    services.start()
    try:
        fleet = Fleet(services, services.home)
        fleet.board(name="gate-7", group="Line 4")
        fleet.client.push(module(), "genann", "all")
        fleet.client.send("PUT", "/v1/secrets/genann/genann", b"model")
        yield fleet
        fleet.close()
    finally:
        services.stop()


@pytest.mark.parametrize("route", ROUTES, ids=lambda route: f"{route.method} {route.path}")
def test_no_request_gives_a_server_error_or_an_answer_off_the_schema(fleet, route):
    operation, modes = schema[route.path][route.method], schemathesis.GenerationMode
    http = fleet.http(fleet.services.token)

    @hypothesis.settings(
        max_examples=8 if route.path == "/v1/device-file" else 30,
        derandomize=True,
        deadline=None,
        database=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(
        operation.as_strategy(generation_mode=modes.POSITIVE)
        | operation.as_strategy(generation_mode=modes.NEGATIVE)
    )
    def probe(case):
        response = case.call(
            base_url=fleet.services.url,
            headers={"Authorization": f"Bearer {fleet.services.token}"},
            verify=str(fleet.services.authority_file),
            proxies={"no_proxy": "127.0.0.1"},
            timeout=60,
        )
        if route.path == "/v1/webhooks":  # before any event, so a made-up URL is never called
            fleet.sql("DELETE FROM webhooks")
        if http.get("/v1/me").status_code == 401:  # the request has ended its own token
            fleet.sql("UPDATE tokens SET revoked_at = NULL")
        case.validate_response(response, checks=CHECKS)

    try:
        probe()
    finally:
        fleet.sql("DELETE FROM webhooks")
