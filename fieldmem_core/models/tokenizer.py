"""Token counters."""

from collections.abc import Callable
from functools import cache, partial
from numbers import Integral
from typing import Any

from fieldmem_core.errors import ConfigError, ModelError
from fieldmem_core.models.failures import cause
from fieldmem_core.text.estimate import CountTokens, estimate_tokens

_KEPT = 50_000


def counter(tokenizer: Any) -> CountTokens:
    """A window's turns are counted anew in every turn, so counts are kept: by hash, which holds no text."""
    count = _counter(tokenizer)
    known: dict[int, int] = {}

    def remembering(text: str) -> int:
        tokens = known.get(hash(text))
        if tokens is None:
            if len(known) >= _KEPT:
                known.clear()
            tokens = known[hash(text)] = count(text)
        return tokens

    return remembering


def _counter(tokenizer: Any) -> CountTokens:
    if tokenizer is None:
        return estimate_tokens
    if callable(tokenizer):
        return partial(_call, tokenizer)
    import tiktoken

    name = str(tokenizer)
    if name not in tiktoken.list_encoding_names():
        try:
            name = tiktoken.encoding_name_for_model(name)
        except KeyError:
            raise ConfigError(
                f"tiktoken knows no model or encoding {name!r}. Name one of "
                f"{', '.join(tiktoken.list_encoding_names())}, or leave tokenizer unset for an estimate."
            ) from None
    # `encode` would raise on text such as "<|endoftext|>".
    return lambda text: len(_encoding(name).encode_ordinary(text))


def _call(tokenizer: Callable[[str], Any], text: str) -> int:
    """The user's function gives a count, or the tokens themselves."""
    try:
        tokens = tokenizer(text)
        return int(tokens) if isinstance(tokens, Integral) else len(tokens)
    except Exception as error:
        raise ModelError(f"The tokenizer raised {cause(error, [text])}") from error


@cache
def _encoding(name: str) -> Any:
    import tiktoken

    try:
        return tiktoken.get_encoding(name)
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot download tiktoken's {name}. Connect to the network, point TIKTOKEN_CACHE_DIR at a copy, "
            "or leave tokenizer unset for an estimate."
        ) from error
