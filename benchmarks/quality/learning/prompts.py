"""Each prompt that an `llm` is sent, on a small model, through the code that sends it and reads the reply.

The URL is that of `llama-server`, with /v1 at its end. A reply is usable if fieldmem acts on it, and right if
what it then does is what the case wants. The cases are model-written, and too few to give a rate. The prompts
were worded with the first three of each in view; --held-out runs the others.
"""

import argparse
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from benchmarks.harness import print_table
from benchmarks.quality.learning.model import complete
from fieldmem_core.adapting.rewards import Verifying
from fieldmem_core.consolidation import reflection
from fieldmem_core.context import llm_filter
from fieldmem_core.conversation import summary
from fieldmem_core.errors import ModelError
from fieldmem_core.feedback import diagnosis
from fieldmem_core.lessons import generalise
from fieldmem_core.models.llm import Llm, ask
from fieldmem_core.models.statements import tidying
from fieldmem_core.retention import importance
from fieldmem_core.skills import prompts
from fieldmem_core.skills.steps import SLOT, ParsedEpisode
from fieldmem_core.text.estimate import estimate_tokens
from fieldmem_core.values.cases import Case
from fieldmem_core.values.messages import Message

_IN_VIEW = 3
_MAX_TOKENS = 70


# Each of these says whether the reply was right, and raises ModelError if it was not usable.


def tidies(llm: Llm, sentences: Sequence[str], replaces: bool) -> bool:
    """Both sentences last, and the second may replace the first."""
    tidied = tidying.read(ask(llm, tidying.prompt(sentences, [0, 1], [(0, 1)])), sentences)
    if not tidied.wordings and not tidied.replaces:
        raise ModelError("Nothing in the reply passed the checks.")
    return None not in tidied.wordings.values() and tidied.replaces.get((0, 1)) == replaces


def rates(llm: Llm, texts: Sequence[str], weighty: int) -> bool:
    ratings = importance.by_llm(llm, texts)
    return ratings.pop(weighty) > max(ratings)


def diagnoses(llm: Llm, question: str, note: str, shown: list[str], lacking: str, prune: list[int]) -> bool:
    found = diagnosis.by_llm(llm, question, note, shown)
    searches = lacking in " ".join(found.missing).lower() if lacking else not found.missing
    return searches and found.prune == prune and not found.split and not found.join


def reflects(llm: Llm, texts: Sequence[str], topic: str, evidence: set[int]) -> bool:
    """An insight is on the topic, cites only what bears on it, and is no mere copy of a record."""
    records: list[Any] = [SimpleNamespace(id=n, text=text, speaker="Noor") for n, text in enumerate(texts)]
    return any(
        topic in insight.text.lower()
        and {record.id for record in insight.evidence} <= evidence
        and not any(text in insight.text for text in texts)
        for insight in reflection.by_llm(llm, records, lambda _: records)
    )


def filters(llm: Llm, task: str, texts: Sequence[str], helpful: list[int]) -> bool:
    hits: list[Any] = [SimpleNamespace(excerpt=text, confidence=0) for text in texts]
    kept = llm_filter.verified(llm, task, hits)
    if kept is hits:
        raise ModelError("The hits went unchecked.")
    return kept == [hits[place] for place in helpful]


def generalises(llm: Llm, lesson: str, particular: str, teaching: str) -> bool:
    with patch.object(generalise.log, "warning") as warned:
        text = generalise.by_llm(llm, lesson)
    if warned.called:
        raise ModelError("The slots were put in by rule.")
    return particular not in text and teaching in text.lower() and bool(SLOT.search(text))


def writes_skill(llm: Llm, task: str, steps: Sequence[str], values: Sequence[str]) -> bool:
    """The procedure is written from two runs, and must fit a third."""
    episodes: list[Any] = [
        SimpleNamespace(task=task.format(value), steps=[step.format(value) for step in steps])
        for value in values
    ]
    *shown, held_out = map(ParsedEpisode, episodes)
    procedure = prompts.write(llm, shown)
    return procedure.reached(held_out) == len(procedure.steps) == len(steps)


def summarises(llm: Llm, old: str, said: str, answer: str, facts: Sequence[str]) -> bool:
    turns = [Message("user", said), Message("assistant", answer)]
    text = summary.by_llm(llm, old, turns, 80, estimate_tokens)
    return all(fact in text for fact in facts) and "<" not in text


def judges(llm: Llm, request: str, accepted: str, new: str, agree: bool) -> bool:
    no_replay: Any = None
    score = Verifying(no_replay, llm)._by_judge(Case(request, output=accepted), Case(request, output=new))
    return score == agree


# fmt: off
CASES: dict[Callable[..., bool], list[tuple[Any, ...]]] = {
    tidies: [
        (["I live in Graz", "oh and I moved to Linz last week"], True),
        (["ugh, I'm so allergic to quinces", "I'm allergic to latex too"], False),
        (["I work at a bakery", "well I quit the bakery and now I drive a bus"], True),
        (["I drive a Fiat", "my sister bought a Volvo"], False),
        (["I eat fish", "I stopped eating fish in May"], True),
    ],
    rates: [
        (["Good morning!", "My daughter was born yesterday", "I had toast"], 1),
        (["I was diagnosed with diabetes", "ok thanks", "It is cloudy"], 0),
        (["See you", "The bus was a bit late", "Nice", "We are emigrating to Canada"], 3),
        (["I need more milk", "haha", "I lost my job today"], 2),
        (["My father died on Sunday", "Sure", "The tea is cold", "Bye"], 0),
    ],
    diagnoses: [
        ("When is my flight?", "You left out the gate", ["The flight is at 9", "I like aisle seats"],
         "gate", []),
        ("What pets do I have?", "The tax stuff is irrelevant", ["I have a parrot", "My tax is due in May"],
         "", [1]),
        ("Where do I work?", "The bakery is outdated, and my new office is missing",
         ["I work at a bakery", "I cycle to work"], "office", [0]),
        ("What shall I cook?", "Why bring up my car?", ["My car is red", "I love lentils"], "", [0]),
        ("Plan my trip", "Nothing about my budget", ["I go to Rome in June", "I like museums"], "budget", []),
    ],
    reflects: [
        (["I ran 10 km today", "My tax is due", "I bought running shoes"], "run", {0, 2}),
        (["I baked rye bread", "I signed up for a baking class", "The bus was late"], "bak", {0, 1}),
        (["It rained", "I practise piano daily", "My piano recital is in May"], "piano", {1, 2}),
        (["I planted beans in my garden", "My phone broke", "I weeded the garden"], "garden", {0, 2}),
    ],
    filters: [
        ("What is my cat called?", ["My tax is due in May", "My cat is Miso", "I cycle to work"], [1]),
        ("Suggest a dinner for me", ["I am vegetarian", "My car is red", "I am allergic to nuts"], [0, 2]),
        ("When is the dentist?", ["I like jazz", "My locker is 41", "The dentist is on 2 June"], [2]),
        ("Where is the spare key?", ["The key is under the pot", "I speak Dutch", "I ran 3 km"], [0]),
        ("Book me a flight", ["My dog is old", "I always want a window seat", "I bake bread"], [1]),
    ],
    generalises: [
        ("Ask Priya before refunding order A17", "Priya", "refund"),
        ("Acme's API rejects dates without a time zone", "Acme", "time zone"),
        ("Back up the Orion database before each migration", "Orion", "migration"),
        ("Send invoices to Tomas as PDF, never as a link", "Tomas", "never"),
    ],
    writes_skill: [
        ("heat a {}", ["take the {}", "microwave the {}"], ["bagel", "potato", "pie"]),
        ("refund order {}", ["find_order(id={})", "refund(id={})"], ["17", "52", "90"]),
        ("water the {}", ["fill the can", "go to the {}", "pour"], ["fern", "roses", "basil"]),
        ("restart {}", ["stop(service={})", "start(service={})"], ["nginx", "redis", "cron"]),
    ],
    summarises: [
        ("", "My locker is 41 and I leave on 3 May.", "Noted.", ["41", "May"]),
        ("The user is allergic to nuts.", "Book Luigi's for 6 people.", "Booked for Friday.",
         ["nuts", "Luigi", "Friday"]),
        ("The user's budget is 900 euros.", "Let's go to Porto. What is there to see?", "The old town.",
         ["900", "Porto"]),
        ("The user's son is called Emil.", "Move my dentist to 4 June.", "Done.", ["Emil", "June"]),
    ],
    judges: [
        ("When does the shop open?", "It opens at 9.", "The shop opens at 9 am.", True),
        ("When does the shop open?", "It opens at 9.", "It opens at 11.", False),
        ("Who leads the project?", "Priya leads it.", "I do not know who leads it.", False),
        ("Where is the meeting?", "In Oslo.", "The meeting is in Bergen.", False),
        ("Can I return it?", "Yes, within 30 days.", "You have 30 days to return it.", True),
    ],
}
# fmt: on


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--only", nargs="+", choices=[check.__name__ for check in CASES])
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--replies", action="store_true", help="print each reply")
    options = parser.parse_args()

    def llm(prompt: str) -> str:
        reply, _ = complete(options.url, [{"role": "user", "content": prompt}], max_tokens=_MAX_TOKENS)
        if options.replies:
            print(repr(reply), flush=True)
        return reply

    rows = []
    for check, cases in CASES.items():
        if not options.only or check.__name__ in options.only:
            chosen = cases[_IN_VIEW:] if options.held_out else cases[:_IN_VIEW]
            results = [_tried(check, llm, case) for case in chosen]
            rows.append(
                (check.__name__, len(results), len(results) - results.count(None), results.count(True))
            )
    print_table(("Prompt", "Cases", "Usable", "Right"), rows)


def _tried(check: Callable[..., bool], llm: Llm, case: Sequence[Any]) -> bool | None:
    try:
        return check(llm, *case)
    except ModelError as error:
        if error.__cause__:  # the server failed, which says nothing of the prompt
            raise
        return None


if __name__ == "__main__":
    main()
