"""Choose the prompt and k on the dev file, with true sentences only, so that no way is favoured."""

from pathlib import Path

import numpy as np

from benchmarks.harness import percent, print_table, scratch_memory
from benchmarks.quality.admission import solver
from benchmarks.quality.admission.claims import groups

_HEADER = ["accuracy", "probability of the label", "prompt tokens"]


def prompt_and_k(data: Path) -> None:
    dev, rows = groups(data, "dev"), []
    for prompt in solver.PROMPTS:
        answers = [solver.judge(g.admission.text, [g.true], g.admission.supported, prompt) for g in dev[:20]]
        rows.append([prompt, *_summary(answers)])
    print_table(["prompt, given the true sentence (20 claims)", *_HEADER], rows)
    with scratch_memory(reflect_after=1e9) as memory:
        space, rows = memory.space("true"), []
        space.add_many({"text": group.true} for group in dev)
        for k in (1, 2, 3, 5):
            answers = []
            for claim in (group.admission for group in dev[:30]):
                memories = [hit.text for hit in space.context(claim.text, k=5).hits[:k]]
                answers.append(solver.judge(claim.text, memories, claim.supported, solver.PROMPT))
            rows.append([k, *_summary(answers)])
    print_table(["k, recalled from the true sentences (30 claims)", *_HEADER], rows)


def _summary(answers: list[solver.Answer]) -> list[str]:
    return [
        percent([a.right for a in answers], interval=True),
        percent([a.probability for a in answers], interval=True),
        f"{np.mean([a.tokens for a in answers]):.0f}",
    ]
