"""What all parts of a space share."""

from collections.abc import Collection
from datetime import datetime, tzinfo
from typing import get_args

from fieldmem_core.recall.request import Request
from fieldmem_core.runtime.open_store import Engine
from fieldmem_core.values import checks
from fieldmem_core.values.arguments import Filters
from fieldmem_core.values.records import Ranking


class Base:
    def __init__(self, engine: Engine, name: str) -> None:
        self.name = checks.name(name, "The space's name")
        self._engine = engine

    def __repr__(self) -> str:
        return f"Space({self.name!r})"

    @property
    def timezone(self) -> tzinfo:
        return self._engine.clock_of(self.name)[1]

    def now(self) -> datetime:
        """The time by the memory's clock, in the space's zone."""
        now, zone = self._engine.clock_of(self.name)
        return checks.to_datetime(now).astimezone(zone)

    def _with(self, shared: Collection[str]) -> list[str]:
        return list(dict.fromkeys((self.name, *checks.names(shared, "shared"))))

    def _budget(self, max_tokens: int | None) -> int:
        default = self._engine.settings.context_tokens
        return default if max_tokens is None else checks.whole(max_tokens, "max_tokens", 0)

    def _request(
        self, query: str, k: int, now: checks.When | None, ranking: Ranking | None, filters: Filters
    ) -> Request:
        chosen = checks.choice(ranking or self._engine.settings.ranking, "ranking", get_args(Ranking))
        return Request(
            checks.text(query, "The query"), checks.whole(k, "k", 1, checks.MAX_K), chosen, now, filters
        )
