"""The last step for a new statement, if there is an LLM: it words it cleanly, and judges its conflicts."""

import logging
import threading
from collections.abc import Sequence
from functools import partial

import numpy as np

from fieldmem_core.errors import ModelError
from fieldmem_core.models.llm import Llm, ask
from fieldmem_core.models.statements import tidying
from fieldmem_core.runtime import statement_links
from fieldmem_core.runtime.embed_queue import Progress
from fieldmem_core.runtime.patience import Patience
from fieldmem_core.runtime.statement_links import Found
from fieldmem_core.runtime.statement_queue import StatementQueue
from fieldmem_core.store.sql.database import Database
from fieldmem_core.store.tables import spaces, statements
from fieldmem_core.store.tables.statements import LINK, StatementRow
from fieldmem_core.values.statements import LINKED

log = logging.getLogger("fieldmem")

_BATCH = 20  # statements in one call
_SECONDS = 120  # that a call may take
_DOUBTED = 0.2  # the chance to last that is left to a statement in which the LLM finds nothing


class TidyQueue:
    def __init__(self, database: Database, statement_queue: StatementQueue, llm: Llm | None) -> None:
        self._database = database
        self._statement_queue = statement_queue
        self._llm = llm
        self._lock = threading.Lock()
        self.patience = Patience(_SECONDS, "LLM")

    def drain(self, progress: Progress | None = None) -> None:
        """If the LLM fails, the statements stay as they were found, and wait for the next time."""
        try:
            while self._llm and self._tidy_batch(self._llm):
                if progress:
                    progress(0)
        except ModelError as error:
            log.warning("Statements are tidied later. %s", error)

    def _tidy_batch(self, llm: Llm) -> bool:
        with self._lock:
            with self._database.read() as db:
                space, rows = statements.to_tidy(db, _BATCH)
            if not rows:
                return False
            head = self._statement_queue.head(patient=True)
            keys = {row.key for row in rows}
            others = {key for row in rows for key in np.frombuffer(row.links, LINK)["other"].tolist()}
            with self._database.read() as db:
                name = spaces.name_of(db, space)
                found = statement_links.read_again(db, keys | others, head)
            in_time = sorted(
                found.values(), key=lambda each: (each.record.at, each.record.key, each.row.place)
            )
            results = self._ask(llm, in_time, keys) if in_time else []
            with self._database.write([name], durable=False) as db:
                written = spaces.advance_key(db, space)
                for row, wording in results:
                    statements.save_tidied(db, written, row, wording)
                statements.announce(db, written)
        return True

    def _ask(
        self, llm: Llm, in_time: Sequence[Found], keys: set[int]
    ) -> list[tuple[StatementRow, str | None]]:
        """For each of the keys, the row as the LLM corrects it, and its wording."""
        places = {each.row.key: place for place, each in enumerate(in_time)}
        wanted = [place for key, place in places.items() if key in keys]
        pairs = {place: _pairs(place, in_time[place].row, places) for place in wanted}
        sentences = [each.reading.sentence.whole for each in in_time]
        prompt = tidying.prompt(sentences, wanted, [pair for each in pairs.values() for pair in each if pair])
        tidied = tidying.read(self.patience.wait_for(partial(ask, llm, prompt)), sentences)
        results = []
        for place in wanted:
            row = in_time[place].row
            links = np.frombuffer(row.links, LINK).copy()
            for link, pair in zip(links, pairs[place], strict=True):
                if pair and pair in tidied.replaces:  # a link that it denies still shows the two together
                    link["replaces"] = 1 if tidied.replaces[pair] else min(link["replaces"], LINKED)
            # It would do more harm to overlook a matter of health than to show it in vain.
            if tidied.wordings.get(place, "") is None and row.kind != "health":
                row = row._replace(lasting=min(row.lasting, _DOUBTED))
            results.append((row._replace(links=links.tobytes()), tidied.wordings.get(place)))
        return results


def _pairs(place: int, row: StatementRow, places: dict[int, int]) -> list[tuple[int, int] | None]:
    """For each of a statement's links, the places of the earlier and the later; None if the other is gone."""
    others = (places.get(key) for key in np.frombuffer(row.links, LINK)["other"].tolist())
    return [None if other is None else (min(place, other), max(place, other)) for other in others]
