"""Every error that fieldmem raises."""

from typing import Self


class FieldMemError(Exception):
    """The base of them all.

    Attributes:
        code: A short name for the cause, for programs to branch on. Unlike the message, it never changes.
    """

    code: str = "error"

    def __init__(self, *args: object, code: str | None = None) -> None:
        super().__init__(*args)
        if code is not None:
            self.code = code


class InputError(FieldMemError, ValueError):
    """An argument or a file is wrong. Nothing was written."""

    code = "invalid_input"

    def __init__(self, *args: object, code: str | None = None, outcome: str = "") -> None:
        """`outcome` is a sentence on what became of the call. It follows the cause in the message."""
        super().__init__(*args, code=code)
        self._outcome = outcome

    def __str__(self) -> str:
        return f"{super().__str__()} {self._outcome}".rstrip()

    def within(self, place: object, outcome: str = "") -> Self:
        """The same error, for a caller that knows where it arose, such as "Line 3"."""
        return type(self)(f"{place}: {super().__str__()}", code=self.code, outcome=outcome or self._outcome)


class NotFoundError(InputError):
    """The space holds no memory with that id."""

    code = "not_found"


class ConfigError(FieldMemError, ValueError):
    """A setting is unknown or wrong, or does not fit the store."""

    code = "invalid_config"


class MissingExtraError(FieldMemError, ImportError):
    """An optional dependency is not installed."""

    code = "missing_extra"

    @classmethod
    def of(cls, extra: str) -> "MissingExtraError":
        return cls(
            f"This needs fieldmem's {extra} extra. In the fieldmem checkout, run: "
            f'pip install ".[{extra}]"  (from git: pip install "fieldmem[{extra}] @ git+URL")'
        )


class ModelError(FieldMemError):
    """The embedder, reranker, tokenizer or LLM failed. What was stored is safe."""

    code = "model_failed"


class StoreError(FieldMemError):
    """The store cannot be opened, read or written."""

    code = "store_failed"


class BusyError(StoreError):
    """The store did not answer in time. Retry the call."""

    code = "busy"


NOTHING_ADDED = "Nothing was added."
