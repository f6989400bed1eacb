import pytest

from fieldmem_core.values.attempts import error_in


@pytest.mark.parametrize(
    "result",
    [
        "Error: no such user",
        "ValueError('bad day')",
        "Payment declined.",
        "404 Not Found",
        '{"ok": false}',
        '{"status": "FAILED", "id": 3}',
        '{"error": {"code": 7}}',
    ],
)
def test_an_error_that_is_returned_as_any_result(result):
    assert error_in(result) == result


@pytest.mark.parametrize(
    "result",
    [
        "",
        "12 passed, 0 failed",
        "Errors: 0",
        "404 Elm Street",
        '{"error": null, "rows": 3}',
        "[" * 1999,
        f"The history of the bridge. {'It stood for years. ' * 9} Then it failed.",
    ],
)
def test_a_result_that_is_no_error(result):
    assert error_in(result) == ""
