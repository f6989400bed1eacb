"""Models that a setting names as "provider:NAME", called through the providers' own SDKs.

Any server that speaks one of these APIs will do, given its base URL. Keys come from the environment alone.
"""

import os
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from typing import Any, NamedTuple

import numpy as np

from fieldmem_core.errors import ConfigError, MissingExtraError
from fieldmem_core.values.arrays import Floats
from fieldmem_core.values.lazy import cached_property

_SECONDS = 60
_RERANK_SECONDS = 10  # a turn waits for it
_MOST_WRITTEN = 4096  # tokens; Anthropic's API needs a limit
_SUREST = 1e-6  # a score of 0 or 1 has no logit


class _Provider(NamedTuple):
    package: str
    client: str
    key: str
    """Its usual variable."""
    roles: tuple[str, ...]
    url: str | None = None


_PROVIDERS = {
    "openai": _Provider("openai", "OpenAI", "OPENAI_API_KEY", ("llm", "embedder")),
    "anthropic": _Provider("anthropic", "Anthropic", "ANTHROPIC_API_KEY", ("llm",)),
    # Reranking is one POST, which OpenAI's client can make with its retries and errors.
    "cohere": _Provider("openai", "OpenAI", "CO_API_KEY", ("reranker",), "https://api.cohere.com/v2"),
}


class _Hosted:
    """Its client is made on first use, so opening a store loads no SDK and needs no key."""

    def __init__(self, role: str, name: str, base_url: str | None, seconds: float) -> None:
        self.identity = name
        self._role = role
        self._provider, _, self._model = name.partition(":")
        self._base_url = base_url
        self._seconds = seconds

    @cached_property
    def _client(self) -> Any:
        provider = _PROVIDERS[self._provider]
        own = f"FIELDMEM_{self._role.upper()}_KEY"
        key = os.environ.get(own) or os.environ.get(provider.key)
        if not (key or self._base_url):
            raise ConfigError(f"{self.identity} needs a key. Set {provider.key} or {own}.")
        client = getattr(import_module(provider.package), provider.client)
        # A local server needs no key, but the SDK does.
        return client(
            api_key=key or "none",
            base_url=self._base_url or provider.url,
            timeout=self._seconds,
            max_retries=1,
        )


class _Llm(_Hosted):
    def __call__(self, prompt: str) -> str | None:
        asked = {"model": self._model, "messages": [{"role": "user", "content": prompt}]}
        if self._provider == "anthropic":
            blocks = self._client.messages.create(**asked, max_tokens=_MOST_WRITTEN).content
            return "\n".join(block.text for block in blocks if block.type == "text")
        reply: str | None = self._client.chat.completions.create(**asked).choices[0].message.content
        return reply


class _Embedder(_Hosted):
    def __call__(self, texts: Sequence[str]) -> list[list[float]]:
        # Not every server knows the SDK's default, which is base64.
        reply = self._client.embeddings.create(model=self._model, input=texts, encoding_format="float")
        return [each.embedding for each in sorted(reply.data, key=lambda each: each.index or 0)]


class _Reranker(_Hosted):
    def __call__(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        body = {"model": self._model, "query": pairs[0][0], "documents": [text for _, text in pairs]}
        results = self._client.post("/rerank", body=body, cast_to=object)["results"]
        scores = np.full(len(pairs), np.nan)
        scores[[each["index"] for each in results]] = [each["relevance_score"] for each in results]
        if scores.min() < 0 or scores.max() > 1:  # some servers give logits already
            return scores
        chances = scores.clip(_SUREST, 1 - _SUREST)
        logits: Floats = np.log(chances / (1 - chances))
        return logits


def llm(setting: Any, base_url: str | None) -> Any:
    is_hosted = _is_hosted("llm", setting, base_url)
    return _Llm("llm", setting, base_url, _SECONDS) if is_hosted else setting


def embedder(setting: Any, base_url: str | None, seconds: float) -> Any:
    is_hosted = _is_hosted("embedder", setting, base_url)
    return _Embedder("embedder", setting, base_url, seconds) if is_hosted else setting


def reranker(setting: Any, base_url: str | None) -> Any:
    is_hosted = _is_hosted("reranker", setting, base_url)
    return _Reranker("reranker", setting, base_url, _RERANK_SECONDS) if is_hosted else setting


def _is_hosted(role: str, setting: Any, base_url: str | None) -> bool:
    """No name on a model hub has a colon, and a folder's has one only after a drive's letter."""
    provider, colon, model = setting.partition(":") if isinstance(setting, str) else ("", "", "")
    is_named = bool(colon) and len(provider) > 1 and provider.isidentifier()
    if not (is_named or base_url or (role == "llm" and isinstance(setting, str))):
        return False
    if not model.strip() or provider not in _PROVIDERS or role not in _PROVIDERS[provider].roles:
        names = " or ".join(f'"{name}:NAME"' for name, each in _PROVIDERS.items() if role in each.roles)
        raise ConfigError(
            f"A hosted {role} is named {names}, not {setting!r}. "
            f"For another server with such an API, set {role}_base_url too."
        )
    if not find_spec(_PROVIDERS[provider].package):
        raise MissingExtraError.of("hosted")
    return True
