"""Whether what FEVER admitted helps on HotpotQA, answered from memory alone."""

import random
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.datasets import read_lines
from benchmarks.harness import CachedEmbedder, percent, print_table, scratch_memory
from benchmarks.quality.admission import solver
from benchmarks.quality.admission.claims import groups
from benchmarks.quality.admission.fever import SETTINGS, ClaimReplay, admit, recall
from fieldmem_core.values.cases import Case

_GROUPS, _SCORED, _NEAREST = 15, 100, 8


class _Questions(ClaimReplay):
    def solve(self, case: Case, shown: list[str]) -> solver.Answer:
        return solver.answer(case.input, shown, case.expected)


def to_hotpotqa(data: Path, k: int) -> None:
    solver.load()
    cases = [Case(input=row["question"], expected=row["answer"]) for row in read_lines(data / "hotpotqa")]
    random.Random(0).shuffle(cases)
    scored, pool = cases[:_SCORED], cases[_SCORED:]
    embed, run = CachedEmbedder(), _Questions(k)
    vectors = embed([case.question for case in pool])
    with scratch_memory(**SETTINGS) as memory:
        source, target, verdicts = memory.space("fever"), memory.space("abstracted, re-validated"), []
        admitted = {t: v for t, v in admit(source, groups(data, "test", _GROUPS), k).items() if v.admitted}
        for text, lesson in admitted.items():
            nearest = [pool[n] for n in np.argsort(-vectors @ embed([text])[0])[:_NEAREST]]
            verdicts.append(source.transfer(lesson.id, to=target, cases=nearest, run=run, risk=0.1))
            if verdicts[-1].admitted:
                run.stored.add(verdicts[-1].text)
            memory.space("copied, not re-validated").add(text)
            memory.space("abstracted, not re-validated").add(verdicts[-1].text)
        statuses, calls = Counter(v.status for v in verdicts), sum(v.calls for v in verdicts)
        print(f"{len(verdicts)} lessons, {calls} replay calls: {dict(statuses)}")
        print(f"For example: {next(iter(admitted))}\nbecame: {verdicts[0].text}\n")
        alone, rows = [solver.answer(case.input, [], case.expected) for case in scored], []
        for way in ("no memory", "copied, not re-validated", "abstracted, not re-validated", target.name):
            shown = [[hit.text for hit in recall(memory.space(way), case.question, k)] for case in scored]
            answers = [solver.answer(c.input, s, c.expected) for c, s in zip(scored, shown, strict=True)]
            gains = [a.probability - b.probability for a, b in zip(answers, alone, strict=True)]
            rows.append(
                [
                    way,
                    percent([a.right for a in answers], interval=True),
                    percent(gains, interval=True),
                    percent([bool(texts) for texts in shown]),
                    f"{np.mean([a.tokens for a in answers]):.1f}",
                ]
            )
    header = ["exact match", "change in the answer's probability", "shown a memory", "prompt tokens"]
    print_table([f"{len(scored)} questions", *header], rows)
