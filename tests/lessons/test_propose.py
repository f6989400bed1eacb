"""Cases, verdicts, the queue and the ledger."""

import json
import threading

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core import Case, FieldMemory, InputError, Message, Outcome, RecordedCall
from fieldmem_core.lessons import generalise, significance
from tests.helpers import FACTS, fill, ids, run_python, stored_bytes

pytestmark = pytest.mark.both_back_ends

GOOD, BAD, IDLE = "This API's dates are day-first", "This API's dates are month-first", "Be polite"
CASES = [Case(f"When is 0{n}/11 in the API's dates?", expected="November") for n in range(1, 9)]


def run(case, memories):
    return 0.0 if BAD in memories else 1.0 if GOOD in memories else 0.5


class Counting:
    def __init__(self, run=run):
        self.run, self.seen = run, []

    def __call__(self, case, memories):
        self.seen.append((case, memories))
        return self.run(case, memories)


JSON = st.recursive(
    st.integers() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner)
)


@given(JSON, JSON, st.text())
def test_a_case_comes_back_from_json_as_it_was(given_input, output, result):
    case = Case(given_input, output=output, tool_calls=[RecordedCall("look", {"n": 1}, result)], seed=7)
    assert Case.from_json(case.to_json()) == case and case.hash != Case(given_input).hash


@pytest.mark.parametrize(
    ("change", "cause"), [({"input": "x"}, "hash"), ({"version": 2}, "version 2"), ({"a": 1}, "not a case")]
)
def test_a_changed_case_is_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        Case.from_json(json.dumps(json.loads(CASES[0].to_json()) | change))


def test_only_a_lesson_that_helps_is_stored_and_the_ledger_has_them_all(ada):
    bad, idle, good = (ada.propose(text, CASES, run=run) for text in (BAD, IDLE, GOOD))
    assert [each.status for each in (bad, idle, good)] == ["rejected", "rejected", "admitted"]
    assert (bad.weight, good.weight) == (0, pytest.approx(1.5, abs=0.01))
    assert ids(ada.records()) == [good.id] and ada.get(good.id).weight == good.weight
    assert ada.ledger() == [good, idle, bad] and ada.ledger(status="admitted") == [good]
    assert {(trial.control.reward, trial.treated.reward) for trial in good.trials} == {(0.5, 1)}
    assert good.calls == bad.calls == 8  # each was clear after four cases


def test_a_lesson_is_tested_beside_what_is_recalled_anyway(ada):
    ada.add(GOOD)
    counting = Counting()
    assert ada.propose(GOOD + "!", CASES, run=counting).status == "rejected"
    assert {tuple(memories) for _, memories in counting.seen} == {(GOOD,), (GOOD, GOOD + "!")}


def test_controls_are_reused_by_the_same_function_but_admit_nothing(ada):
    counting = Counting()
    assert [ada.propose(text, CASES, run=counting).calls for text in (IDLE, "Be brief")] == [16, 8]
    assert ada.propose("Be kind", CASES, run=Counting()).calls == 16
    counting.run = lambda case, memories: 0.9  # as if the first controls had been unlucky
    assert not ada.propose("Be quick", CASES, run=counting).admitted


def test_the_budget_holds_and_too_few_cases_are_inconclusive(ada):
    counting = Counting(lambda case, memories: GOOD in memories)
    verdict = ada.propose(GOOD, CASES, run=counting, budget=3)
    assert (verdict.status, len(counting.seen), ada.count()) == ("inconclusive", 2, 0)
    assert ada.propose(GOOD, CASES[:1] * 8, run=counting).status == "inconclusive"
    assert ada.propose(GOOD, run=counting).status == "inconclusive"
    assert ada.propose(GOOD, CASES[:1], run=counting, risk=0.5).admitted


def test_time_and_tokens_count(ada):
    def costly(case, memories):
        return Outcome(0.5 + 0.1 * len(memories), tokens=1000 * len(memories), seconds=6 * len(memories))

    verdict = ada.propose(GOOD, CASES, run=costly)
    assert verdict.status == "rejected" and verdict.gain == pytest.approx(0.1 - 0.05 - 0.06)
    assert ada.propose(GOOD, CASES, run=lambda c, m: Outcome(1, tokens=100 if m else 3000)).admitted


def test_the_nearest_stored_cases_are_used_less_the_origin(ada):
    for case in (*(Case(f"{text}, {n}") for text in FACTS.values() for n in range(4)), *CASES):
        ada.add_case(case)
    verdict = ada.propose(GOOD, run=run, origin=CASES[0])
    assert verdict.admitted and {trial.case for trial in verdict.trials} <= set(ids(CASES[1:]))
    assert ids(ada.cases(2)) == ids(CASES[:-3:-1])


@pytest.mark.parametrize(
    ("cases", "base", "noise", "power"),
    [(8, 0.5, 0.1, 0.9), (2, 0.5, 0, 0), (8, 0.5, 0, 0), (64, 0.35, 0, 0.9)],
)
def test_error_rates(cases, base, noise, power):
    chance = np.random.default_rng(0)

    def admitted(worth):
        means = np.tile([base, base + worth], (cases, 1))
        rewards = chance.normal(means, noise) if noise else chance.random(means.shape) < means
        pairs = [(Outcome(a), Outcome(b)) for a, b in rewards]
        for count in significance.looks(cases):
            status = significance.decide(
                pairs[:count], significance.Costs(0, 0, 0.02), 0.1, last=count == cases
            ).status
            if status != "pending":
                break
        return status == "admitted"

    assert np.mean([admitted(0) for _ in range(500)]) <= 0.1
    assert np.mean([admitted(0.3) for _ in range(200)]) >= power


def test_a_replay_that_raises_hangs_or_gives_no_number_counts_for_neither_arm(folder):
    release = threading.Event()

    def unreliable(case, memories):
        if memories and case in CASES[:3]:
            return (lambda: 1 / 0, release.wait, lambda: float("nan"))[CASES.index(case)]()
        return run(case, memories)

    with FieldMemory(folder, replay_timeout=0.5) as memory:
        verdict = memory.space("ada").propose(GOOD, CASES, run=unreliable)
    release.set()
    assert verdict.admitted and verdict.gain == pytest.approx(0.5, abs=0.01) and "3 of the" in verdict.reason
    for trial, cause in zip(verdict.trials, ("ZeroDivisionError", "did not end", "finite"), strict=False):
        assert cause in trial.error and trial.treated is None


def test_a_queued_lesson_is_not_recalled_before_it_is_admitted(memory, ada):
    release = threading.Event()
    queued = ada.propose(GOOD, CASES, run=lambda *given: release.wait() and run(*given), wait=False)
    assert (queued.status, queued.admitted, ada.recall(GOOD), ada.get(queued.id)) == (
        "pending",
        False,
        [],
        None,
    )
    release.set()
    memory.flush()
    assert ada.verdict(queued.id).admitted and ids(ada.recall(GOOD)) == [queued.id]


@pytest.mark.parametrize("again", ["resume", "propose"])
def test_an_interrupted_batch_goes_on_where_it_was(folder, again):
    def interrupted(case, memories):
        if len(first.seen) == 6:
            raise KeyboardInterrupt
        return run(case, memories)

    first, second = Counting(interrupted), Counting()
    with FieldMemory(folder, replay_workers=1) as memory, pytest.raises(KeyboardInterrupt):
        memory.space("ada").propose(GOOD, CASES, run=first)
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        [verdict] = (
            ada.resume_proposals(second) if again == "resume" else [ada.propose(GOOD, CASES, run=second)]
        )
        assert verdict.admitted and len(second.seen) == 3 and ada.ledger() == [verdict]


def test_closing_does_not_wait_for_the_queue(folder):
    release = threading.Event()
    with FieldMemory(folder) as memory:
        memory.space("ada").propose(GOOD, CASES, run=lambda *_: release.wait(), wait=False)
    release.set()
    with FieldMemory(folder) as memory:
        assert [each.status for each in memory.space("ada").ledger()] == ["pending"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"run": 1}, "plain function"),
        ({"cases": ["x"]}, "must be a Case"),
        ({"cases": CASES[0]}, "list of Case"),
        ({"risk": 0.9}, "risk"),
        ({"budget": 1}, "budget"),
        ({"id": "soup"}, "already names"),
        ({"metadata": {"a": object()}}, "not JSON"),
    ],
)
def test_a_bad_proposal_leaves_no_entry(ada, arguments, cause):
    with pytest.raises(InputError, match=cause):
        fill(ada).propose(GOOD, **{"cases": CASES, "run": run} | arguments)
    assert ada.ledger() == []


def test_a_turns_case_hides_its_own_reply_and_is_forgotten_with_it(ada, folder):
    chat, counting = ada.thread(), Counting()
    _, reply = chat.commit(
        [Message("user", "Where is the key?"), Message("assistant", "The key is in Zanzibar")]
    )
    for n in range(2):
        chat.add_case(Case("Where is the key?", output="Zanzibar", seed=n))
    ada.propose(IDLE, run=counting)
    assert sorted(memories for _, memories in counting.seen) == [[], [IDLE]]
    ada.forget(reply.id)
    assert ada.cases() == [] and b"Zanzibar" not in stored_bytes(folder)


def test_forgetting_reaches_cases_and_the_ledger(ada, folder):
    ada.add("Ada's door code is\n4417 für alle", id="door")
    ada.add_case(Case("open", tool_calls=[RecordedCall("read", {}, "Ada's door code is\n4417 für alle")]))
    rejected, admitted = (ada.propose(text, CASES, run=run) for text in (BAD, GOOD))
    assert [ada.forget(id) for id in ("door", rejected.id, admitted.id)] == [1, 1, 1]
    assert ada.ledger() == [] and ada.cases()[0].tool_calls[0].result == "[forgotten]"
    assert not any(text in stored_bytes(folder) for text in (b"4417 f", b"day-first", b"month-first"))


@pytest.mark.parametrize(("reward", "kept"), [(1, [True]), (-1, []), (None, [False])])
def test_skills_take_the_gate_where_cases_exist(ada, reward, kept):
    for thing in ("egg", "potato"):
        ada.add_episode(f"heat a {thing}", [f"take {thing}", f"heat {thing} with microwave"], True)
    for case in CASES if reward else ():
        ada.add_case(case)
    counting = Counting(lambda case, memories: reward * any("{a}" in memory for memory in memories))
    ada.consolidate(run=counting)
    calls = len(counting.seen)
    ada.consolidate(run=counting)
    assert [skill.verified for skill in ada.skills()] == kept and len(counting.seen) == calls
    assert [each.kind for each in ada.ledger()] == ["skill"] * bool(reward)


@pytest.mark.parametrize(("reward", "kept"), [(1, [True]), (-1, [])])
def test_reflections_take_the_gate_too(folder, reward, kept):
    def llm(prompt):
        return "What does Ada like?" if "questions" in prompt else "Ada likes order (because of 1, 2)"

    with FieldMemory(folder, llm=llm, reflect_after=0.1) as memory:
        ada = fill(memory.space("ada"))
        for case in CASES:
            ada.add_case(case)
        done = ada.consolidate(run=lambda case, memories: reward * any("likes order" in m for m in memories))
        assert [each.verified for each in done.reflections] == kept and ada.ledger()[0].kind == "reflection"


@pytest.mark.parametrize(
    ("lesson", "general"),
    [
        ("Acme's API wants dates like 03/04/2025", "{name}'s API wants dates like {date}"),
        (
            "Ask Ada Lovelace before refunding order A17 of 40.50",
            "Ask {name} before refunding order {id} of {number}",
        ),
        (
            'If Bob says "stop", mail ops@acme.com. Then wait',
            "If {name} says {text}, mail {email}. Then wait",
        ),
        (GOOD, GOOD),
    ],
)
def test_particulars_become_slots(lesson, general):
    assert generalise.with_slots(lesson) == general


@pytest.mark.parametrize("gone", ["forget", "erase"])
def test_a_transferred_lesson_earns_its_own_weight_and_goes_with_its_source(memory, ada, gone):
    source = ada.propose("Acme's dates are day-first", CASES, run=lambda case, memories: bool(memories))
    assert ada.transfer(source.id, "eve", CASES, run=lambda *_: 1).status == "rejected"
    moved, bob = ada.transfer(source.id, "bob", CASES, run=lambda c, m: 0.2 * len(m)), memory.space("bob")
    assert bob.recall("dates")[0].text == "{name}'s dates are day-first" and 1 < moved.weight < source.weight
    ada.erase() if gone == "erase" else ada.forget(source.id)
    assert bob.recall("dates") == bob.ledger() == memory.space("eve").ledger() == []


def test_a_private_lesson_is_not_transferred(ada):
    with pytest.raises(InputError, match="private"):
        ada.transfer(ada.add(GOOD, private=True).id, "bob", CASES, run=run)


def test_the_command_line_lists_verdicts(ada, folder):
    for text in (GOOD, BAD):
        ada.propose(text, CASES, run=run)
    code = "from fieldmem_core.cli.main import main; main()"
    shown = run_python(code, "--store", folder, "ledger", "--space", "ada").stdout
    assert f"admitted      {GOOD}" in shown and f"rejected      {BAD}" in shown
    listed = json.loads(run_python(code, "--store", folder, "ledger", "--space", "ada", "--json").stdout)
    assert listed[1]["trials"][0]["treated"]["reward"] == 1


def test_a_forgotten_case_leaves_the_queue_and_encoded_text_is_found(folder):
    told = "Zoë's door code is 774411"
    with FieldMemory(folder) as memory:
        ada = memory.space("ada")
        ada.add_many([{"id": "door", "text": told}, {"id": "word", "text": "Expected."}])
        for case in (Case("a", output=json.dumps({"a": told})), Case("Zanzibar", id="z"), CASES[0]):
            ada.add_case(case)
        assert [ada.forget(id) for id in ("door", "word")] == [1, 1]
        assert ada.cases()[-1].output == '{"a": "[forgotten]"}'
        ada.forget(ada.cases()[-1].id)
        ada.propose(GOOD, run=lambda *_: threading.Event().wait(5), wait=False)
    with FieldMemory(folder) as memory:
        memory.space("ada").forget("z")
        assert b"Zanzibar" not in stored_bytes(folder)
        assert [trial.case for trial in memory.space("ada").resume_proposals(run)[0].trials] == [CASES[0].id]


def test_a_lesson_that_breaks_most_runs_is_not_admitted(ada):
    verdict = ada.propose(GOOD, CASES, run=lambda c, m: 1 / (c in CASES[:3]) if m else 0)
    assert verdict.status == "inconclusive"


def test_one_arm_cannot_change_the_case_of_the_other(ada):
    def appending(case, memories):
        case.input.extend(memories)
        return GOOD in case.input

    assert ada.propose(GOOD, [Case([n]) for n in range(8)], run=appending).gain == pytest.approx(1, abs=0.01)


@pytest.mark.embedded_only
def test_a_lesson_is_not_transferred_to_another_store(ada, tmp_path):
    with FieldMemory(tmp_path / "other") as other, pytest.raises(InputError, match="same store"):
        ada.transfer(ada.add(GOOD).id, other.space("bob"), CASES, run=run)
