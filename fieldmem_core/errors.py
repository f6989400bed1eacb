"""Every error that fieldmem raises."""


class FieldMemError(Exception):
    """The base of them all."""


class InputError(FieldMemError, ValueError):
    """An argument or a file is wrong. Nothing was written."""


class NotFoundError(InputError):
    """The space holds no memory with that id."""


class ConfigError(FieldMemError, ValueError):
    """A setting is unknown or wrong, or does not fit the store."""


class MissingExtraError(FieldMemError, ImportError):
    """An optional dependency is not installed."""

    @classmethod
    def of(cls, extra: str) -> "MissingExtraError":
        return cls(
            f"This needs fieldmem's {extra} extra. In the fieldmem checkout, run: "
            f'pip install ".[{extra}]"  (from git: pip install "fieldmem[{extra}] @ git+URL")'
        )


class ModelError(FieldMemError):
    """The embedder, reranker, tokenizer or LLM failed. What was stored is safe."""


class StoreError(FieldMemError):
    """The store cannot be opened, read or written."""


class BusyError(StoreError):
    """The store did not answer in time. Retry the call."""
