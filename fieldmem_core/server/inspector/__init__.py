"""The inspector: a local web page to see and correct what is remembered."""

from fieldmem_core import FieldMemory, MissingExtraError

__all__ = ["serve"]


def serve(memory: FieldMemory, port: int = 8765, space: str | None = None) -> None:
    """Print the page's address, and serve it on this machine alone until interrupted."""
    try:
        import fastapi  # noqa: F401
        import uvicorn  # noqa: F401
    except ImportError as error:
        raise MissingExtraError.of("ui") from error
    from fieldmem_core.server.inspector.server import Inspector

    inspector = Inspector(memory, port, space)
    print(f"The inspector is at {inspector.url}\nCtrl+C stops it.", flush=True)
    inspector.run()
