"""What FastAPI may tell OpenTelemetry, in a program that collects spans."""

from typing import Any, Final

# FastAPI's span of a request holds the query string, which names a user and may hold a question.
WITHOUT_QUERY_STRINGS: Final[Any] = {"exclude": lambda scope: bool(scope.get("query_string"))}
