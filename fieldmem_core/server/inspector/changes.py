"""What the page changes."""

import threading
from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, NonNegativeInt

from fieldmem_core import FieldMemory, Space
from fieldmem_core.api.inspecting import Inspection


class Target(BaseModel):
    space: str
    id: str


class Change(Target):
    """Is made by the method of `Space` with that name, which says what the id may be of."""

    action: Literal["pin", "unpin", "dismiss", "undo", "archive", "restore"]


class Correction(Target):
    text: str
    revision: NonNegativeInt
    """That of the memory as the user saw it."""
    span: tuple[NonNegativeInt, NonNegativeInt] | None = None
    """The characters of a statement, if only that is corrected."""


class Mark(Target):
    question: str
    is_helpful: bool


class Forgetting(Target):
    cascade: bool = False


def changes(memory: FieldMemory) -> APIRouter:
    router = APIRouter()
    marking = threading.Lock()  # or two requests at once would both find no earlier mark

    @router.post("/change")
    def change(asked: Change) -> None:
        getattr(memory.space(asked.space), asked.action)(asked.id)

    @router.post("/correct")
    def correct(asked: Correction) -> None:
        Inspection(memory.space(asked.space)).correct(asked.id, asked.revision, asked.text, asked.span)

    @router.post("/mark")
    def mark(asked: Mark) -> None:
        with marking:
            _mark(memory.space(asked.space), asked)

    @router.post("/forget")
    def forget(asked: Forgetting) -> None:
        memory.space(asked.space).forget(asked.id, cascade=asked.cascade)

    return router


def _mark(space: Space, mark: Mark) -> None:
    """A memory has one mark for a question: the new one takes the place of any earlier."""
    earlier = [
        repair
        for repair in space.repairs(None)
        if repair.question == mark.question
        and [*repair.expanded, *repair.pruned] == [mark.id]
        and not (repair.undone or repair.superseded or repair.lessons)
    ]
    if any(bool(repair.expanded) == mark.is_helpful for repair in earlier):
        return
    if mark.is_helpful:
        space.feedback(mark.question, helpful=[mark.id])
    else:
        space.feedback(mark.question, harmful=[mark.id])
    for repair in earlier:
        space.undo(repair.id)
