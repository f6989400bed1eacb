"""The OpenAPI document: FastAPI's, mended where the guard and our serialiser do what it cannot see."""

from typing import Any

from fastapi import FastAPI

from fieldmem_core.server.responses import Error
from fieldmem_core.server.service.guard import OPEN_PATHS

_MEANINGS: dict[int | str, str] = {
    401: "There is no token, or it is unknown, revoked or expired.",
    403: "A space is outside the token's scope, or a browser's origin is not listed.",
    404: "There is no such memory, turn or space.",
    409: "The id has another text.",
    413: "The body, or a text in it, is too large.",
    422: "An argument is wrong, or the body is nested too deep.",
    429: "The token has made too many requests. See Retry-After.",
    503: "The store is busy or down, or a model has failed. See Retry-After.",
    "default": "Any other failure.",
}
ERRORS = {status: {"model": Error, "description": meaning} for status, meaning in _MEANINGS.items()}

_RECEIPT = "What a prompt showed. Send it back unchanged."


def document(app: FastAPI) -> dict[str, Any]:
    described = app.openapi()
    schemas = described["components"]["schemas"]
    for schema in schemas.values():
        is_result = "properties" in schema and schema.get("additionalProperties") is not False
        if is_result:  # it has all of its public fields, and no others
            schema["properties"] = {
                name: each for name, each in schema["properties"].items() if name[0] != "_"
            }
            schema["required"] = list(schema["properties"])
            for each in schema["properties"].values():
                each.pop("default", None)
    del schemas["Room"]  # a part of a receipt
    schemas["Receipt"] = {"type": "string", "description": _RECEIPT}
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    for path, operations in described["paths"].items():
        for operation in operations.values():
            operation["security"] = [] if path in OPEN_PATHS else [{"token": []}]
    return described
