"""The inspector: a local web page to see and correct what is remembered.

`serve` starts it. `server` opens the socket on the loopback interface and builds the web application.
`reads` and `changes` are the JSON API that the page calls, and `guard` refuses requests that come from
another site or lack the token. The page is in `static/`, and needs no build step. Its `main.js` says which
file does what.
"""

from fieldmem_core import FieldMemory, MissingExtraError

__all__ = ["serve"]


def serve(memory: FieldMemory, port: int = 8765, space: str | None = None) -> None:
    """Print the page's address, and serve it on this machine alone until interrupted.

    Args:
        memory: The open store.
        port: The port to listen on; 0 takes any free one.
        space: The space that the page opens first.

    Raises:
        MissingExtraError: The `ui` extra is not installed.
        FieldMemError: The port cannot be listened on.
    """
    try:
        import fastapi  # noqa: F401
        import uvicorn  # noqa: F401
    except ImportError as error:
        raise MissingExtraError.of("ui") from error
    from fieldmem_core.server.inspector.server import Inspector

    inspector = Inspector(memory, port, space)
    print(f"The inspector is at {inspector.url}\nCtrl+C stops it.", flush=True)
    inspector.run()
