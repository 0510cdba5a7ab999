"""The OpenAPI document."""

from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from watz_verifier.problems import MEDIA_TYPE, Problem

_SCHEMAS = "#/components/schemas/"
_FAILURE = {
    "description": "A problem (RFC 9457). Its `code` is stable.",
    "content": {
        MEDIA_TYPE: {
            "schema": {"$ref": f"{_SCHEMAS}Problem"},
            "example": {
                "type": "urn:watz:problem:not_found",
                "title": "Not Found",
                "status": 404,
                "code": "not_found",
                "detail": "No board matches gate-7. `watz device list` shows them.",
            },
        }
    },
}


def describe(app: FastAPI) -> dict[str, Any]:
    document = get_openapi(
        title="WATZ verifier",
        version=version("watz"),
        description="`x-role` is the least role that may make a call.",
        routes=app.routes,
    )
    problem = Problem.model_json_schema(ref_template=_SCHEMAS + "{model}")
    schemas = document["components"]["schemas"]
    schemas |= problem.pop("$defs") | {"Problem": problem}
    for replaced in ("HTTPValidationError", "ValidationError"):
        del schemas[replaced]
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for operations in document["paths"].values():
        for operation in operations.values():
            operation["responses"].pop("422", None)
            operation["responses"]["default"] = _FAILURE
            operation["security"] = [] if operation["x-role"] == "anyone" else [{"token": []}]
    return document
