"""The labelled sentences and pairs that the statement models are fitted on."""

import gzip
import json
import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from fieldmem_core.models.statements.form import Sentence
from fieldmem_core.text import own_words

FOLDER = Path(__file__).with_name("data")

_PUBLIC = 1500  # sentences of each sort that are taken from the public sets
_NOTES = 600  # sentences that are also given as a model would note them down
_AS_A_NOTE = {
    r"^I(?:'m| am)\b": "User is",
    r"^I(?:'ve| have)\b": "The user has",
    r"^My\b": "User's",
    r"^I (live|work|like|love|hate|take|drive|own|use|prefer)\b": r"The user \1s",
}


class Labelled(NamedTuple):
    sentence: Sentence
    lasts: bool
    kind: str | None = None
    """None where it is not known, as are the next two."""
    attribute: str | None = None
    change: bool | None = None
    span: tuple[int, int] | None = None
    """The characters that last."""


class LabelledPair(NamedTuple):
    label: str
    soon: bool
    old: Sentence
    new: Sentence


class LabelledRequest(NamedTuple):
    sentence: Sentence
    needs: list[str]
    """Attributes, the most needed first."""


def is_held_out(sentence: Sentence) -> bool:
    """A tenth. Pairs go by their earlier sentence, which several may share."""
    return zlib.crc32(sentence.text.lower().encode()) % 10 == 0


def written() -> list[Labelled]:
    found = {}
    for kind, attribute, flags, text in lines("sentences_*.txt"):
        marked = _sentence(text)
        plain = marked.text.replace("[[", "").replace("]]", "")
        span = (0, len(plain))
        if "[[" in marked.text:
            span = (
                marked.text.index("[["),
                len(marked.text[: marked.text.rindex("]]")].replace("[[", "").replace("]]", "")),
            )
        sentence = marked._replace(text=plain)
        if kind == "none":
            found[sentence] = Labelled(sentence, False, change=False)
        else:
            found[sentence] = Labelled(sentence, True, kind, attribute, flags == "c", span)
    return list(found.values())


def as_notes(examples: list[Labelled]) -> list[Labelled]:
    """The `remember` tool writes of the user in the third person."""
    notes = []
    for example in examples:
        for pattern, replacement in _AS_A_NOTE.items():
            text, count = re.subn(pattern, replacement, example.sentence.text, flags=re.IGNORECASE)
            if count and example.lasts and not example.sentence.question:
                notes.append(example._replace(sentence=Sentence(text), span=None))
    return random.Random(0).sample(notes, min(_NOTES, len(notes)))


def pairs() -> list[LabelledPair]:
    return [
        LabelledPair(label, when == "soon", _sentence(old), _sentence(new))
        for label, when, old, new in lines("pairs_*.txt")
    ]


def requests() -> list[LabelledRequest]:
    return [
        LabelledRequest(Sentence(text), needs.strip("-").split()) for needs, text in lines("requests.txt")
    ]


def public(data: Path) -> list[Labelled]:
    """Personas last.

    Memora's turns last if they were kept as a preference, and not if they were small talk.
    """
    personas = {
        line for chat in objects(data, "xpersona") if chat["language"] == "En" for line in chat["persona"]
    }
    for chat in objects(data, "synthetic_persona_chat"):
        personas.update(f"{chat['user 1 personas']}\n{chat['user 2 personas']}".splitlines())
    kept = set()
    small_talk = set()
    for turn in objects(data, "memora"):
        sentences = [turn["text"][start:stop] for start, stop in own_words.sentences(turn["text"])]
        if turn["operation"].startswith("no_memory"):
            small_talk.update(sentences)
        elif turn["keep"] and turn["operation"].startswith("preference") and len(sentences) == 1:
            kept.update(sentences)
    chance = random.Random(0)
    return [
        Labelled(Sentence(text), lasts)
        for texts, lasts in ((personas, True), (kept, True), (small_talk, False))
        for text in chance.sample(sorted(texts), min(_PUBLIC, len(texts)))
        if text.strip()
    ]


def _sentence(text: str) -> Sentence:
    question, _, answer = text.rpartition(" >> ")
    return Sentence(answer, question)


def lines(pattern: str) -> Iterator[list[str]]:
    for file in sorted(FOLDER.glob(pattern)):
        yield from (line.split(" | ", 3) for line in file.read_text(encoding="utf-8").splitlines() if line)


def objects(data: Path, name: str) -> Iterator[Any]:
    with gzip.open(data / "statements" / f"{name}.jsonl.gz", "rt", encoding="utf-8", newline="\n") as file:
        yield from map(json.loads, file)
