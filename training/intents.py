"""Fit the model that tells what kind of message a text is. A tenth of the examples is left out."""

import argparse
import random
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from benchmarks.harness import percent, print_table
from fieldmem_core.models import intent
from fieldmem_core.models.intent import Intent, Model
from fieldmem_core.text import terms
from training import sentences
from training.statement_fit import regress

WEIGHTS = Path(intent.__file__).with_name(intent.FILE)
LANGUAGES = ("english", "german", "spanish", "french", "chinese", "japanese")

_LEAST_COUNT = 3  # of a word
_RIDGE = 0.3
_BARE = ("recap", "resume", "follow", "profile", "chat")  # the kinds that have no topic
_BARE_SHARE = 0.15  # of the uses of a word that is no topic, which are in those kinds
_BORROWED = 350  # examples of each sort from the data for statements
_KEYWORD_SEARCHES = 500
_DATES = ("yesterday", "in May", "last week", "on 3 June", "in 2019", "on Monday")


class Example(NamedTuple):
    text: str
    kind: str
    language: str = "english"


def written(languages: Sequence[str] = LANGUAGES) -> list[Example]:
    return [
        Example(text, kind, language)
        for language in languages
        for kind, text in sentences.lines(f"kinds_{language}.txt")
    ]


def is_held_out(example: Example) -> bool:
    return zlib.crc32(example.text.encode()) % 10 == 0


def made(examples: Sequence[Example]) -> Iterator[Example]:
    """Programs search by bare keywords, which must not pass for "go on". And people state things."""
    chance = random.Random(0)
    on_topics = [
        each.text for each in examples if each.kind in ("lookup", "task") and each.language == "english"
    ]
    for text in chance.choices(on_topics, k=_KEYWORD_SEARCHES):
        keywords = [word for word in terms.keywords(text)[1:] if len(word) > 3]
        if keywords:
            yield Example(" ".join(keywords[-chance.choice((1, 1, 2, 3)) :]), "lookup")
    uses = Counter(word for text in on_topics for word in re.findall(r"[A-Za-z]{4,}", text))
    rare = sorted(word for word, count in uses.items() if count == 1)
    yield from (Example(word, "lookup") for word in chance.sample(rare, min(_BORROWED // 2, len(rare))))
    dated = [
        each
        for each in examples
        if each.kind in ("lookup", "task", "general", "overview") and each.language == "english"
    ]
    for each in chance.sample(dated, min(_BORROWED, len(dated))):  # a date alone makes no recap
        yield each._replace(text=re.sub(r"[.?]?$", rf" {chance.choice(_DATES)}\g<0>", each.text, count=1))
    stated = [each.sentence.text for each in sentences.written() if each.lasts and not each.sentence.question]
    stated = [text for text in stated if re.match(r"(?i)(?:i|my|we|our|the)\b[^?]*$", text)]
    yield from (Example(text, "remark") for text in chance.sample(stated, min(_BORROWED, len(stated))))


def fit(examples: Sequence[Example]) -> dict[str, Any]:
    counts = Counter(word for each in examples for word in set(intent.words(each.text)))
    known = {word for word, count in counts.items() if count >= _LEAST_COUNT}
    in_bare = Counter(
        word for each in examples if each.kind in _BARE for word in set(intent.words(each.text))
    )
    topicless = {word for word in known if in_bare[word] >= max(2, _BARE_SHARE * counts[word])}
    topicless |= terms.STOP_WORDS
    found = [
        sorted(intent.features(each.text, intent.words(each.text), known, topicless)) for each in examples
    ]
    names = sorted(
        name for name, count in Counter(name for row in found for name in row).items() if count > 1
    )
    columns = {name: column for column, name in enumerate(names)}
    cells = [
        (1, number, columns[name]) for number, row in enumerate(found) for name in row if name in columns
    ]
    values, *places = zip(*cells, strict=True)
    matrix = csr_array((np.array(values, np.float32), places), (len(found), len(names)))
    labels = [Intent._fields.index(each.kind) for each in examples]
    weights, _, bias = regress(matrix, np.zeros((len(found), 0)), labels, len(Intent._fields), 1, _RIDGE)
    return {
        "names": np.frombuffer("\n".join(names).encode(), np.uint8),
        "topicless": np.frombuffer("\n".join(sorted(topicless)).encode(), np.uint8),
        "weights": weights.astype(np.float16),
        "bias": bias,
    }


def report(model: Model, examples: Sequence[Example]) -> None:
    def is_right(example: Example) -> bool:
        chances = model.read(example.text, by_assistant=example.kind in intent.REPLIES)
        return Intent._fields[int(np.argmax(chances))] == example.kind

    groups = {name: [each for each in examples if name in each[1:]] for name in (*LANGUAGES, *Intent._fields)}
    rows = [
        [name, len(group), percent(list(map(is_right, group)))] for name, group in groups.items() if group
    ]
    print_table(["left out", "messages", "right, %"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="replace the package's weights")
    arguments = parser.parse_args()
    examples = [each for each in written() if not is_held_out(each)]
    stored = fit([*examples, *made(examples)])
    report(Model(stored), list(filter(is_held_out, written())))
    if arguments.write:
        np.savez_compressed(WEIGHTS, **stored)


if __name__ == "__main__":
    main()
