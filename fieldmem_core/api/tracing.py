"""OpenTelemetry spans for the calls of a turn. They hold counts, and words only if `trace_text` says so."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from fieldmem_core.runtime.space_handle import SpaceHandle
from fieldmem_core.values.records import Hit


class Span:
    def __init__(self, span: Any, *, with_text: bool) -> None:
        self._span = span if span is not None and span.is_recording() else None
        self._with_text = with_text

    def counts(self, **values: Any) -> None:
        if self._span:
            self._span.set_attributes({f"fieldmem.{name}": value for name, value in values.items()})

    def words(self, **values: Any) -> None:
        if self._with_text:
            self.counts(**values)

    def hits(self, hits: Sequence[Hit]) -> None:
        """An id may be a caller's words, and a reason names words of the question."""
        if self._span:
            self.counts(
                hits=len(hits),
                confidences=[hit.confidence for hit in hits],
                hit_tokens=[hit.tokens for hit in hits],
            )
            self.words(
                ids=[hit.id for hit in hits],
                reasons=[hit.why for hit in hits],
                excerpts=[hit.excerpt for hit in hits],
            )


@contextmanager
def span(space: SpaceHandle, name: str) -> Iterator[Span]:
    """A program that collects spans has imported OpenTelemetry, so it is never imported here."""
    get_tracer = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer", None)
    if get_tracer is None:
        yield Span(None, with_text=False)
        return
    # An error's message may quote an argument.
    quiet = {"record_exception": False, "set_status_on_exception": False}
    with get_tracer("fieldmem").start_as_current_span(f"fieldmem.{name}", **quiet) as started:
        ours = Span(started, with_text=space.settings.trace_text)
        ours.words(space=space.name)
        try:
            yield ours
        except Exception as error:
            started.set_attribute("error.type", type(error).__name__)
            started.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)
            raise
