"""Skills: learn from some episodes, and see what unseen tasks are given."""

import argparse
import random
import re
import time
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import locomo
from benchmarks.harness import CachedEmbedder, percent, print_table, scratch_memory
from benchmarks.quality.trajectories import Trajectory, alfworld, llama, taubench
from fieldmem_core import FieldMemory, Space
from fieldmem_core.models.tokenizer import counter
from fieldmem_core.skills import refine

_LEARNED = 300
_UNSEEN = 500
_LARGE = 3000
_FOLDS = 5  # of tau-bench's task ids
_WRITES = ("book_", "cancel_", "send_", "update_")  # the airline's tools that write to its database
_SLOT = re.compile(r"\{\w+\}")
# Model-written, and unlike any wording in the data.
_REWORDED = {
    "pick_and_place_simple": "Move the {0} over to the {2}",
    "pick_two_obj_and_place": "Bring a pair of {0}s to the {2}",
    "pick_clean_then_place_in_recep": "Wash the {0}, then leave it in the {2}",
    "pick_heat_then_place_in_recep": "Warm up the {0}, then leave it in the {2}",
    "pick_cool_then_place_in_recep": "Chill the {0}, then leave it in the {2}",
    "look_at_obj_in_light": "Inspect the {0} by the light of a lamp",
}


def reworded(each: Trajectory) -> str:
    return _REWORDED[each.kind].format(*each.name.lower().split("-")[1:])


def learn(memory: FieldMemory, name: str, episodes: Sequence[Trajectory]) -> tuple[Space, float]:
    """The space, and the seconds that consolidating it took."""
    space = memory.space(name)
    for number, each in enumerate(episodes):
        space.add_episode(each.task, each.steps, each.success, id=str(number))
    memory.flush()
    start = time.perf_counter()
    space.consolidate()
    return space, time.perf_counter() - start


def in_order(steps: Sequence[str], done: Sequence[str]) -> bool:
    """Each step matches a whole action, a slot standing for any text. The library's matcher is not used."""
    rest = iter(done)
    patterns = (".+".join(map(re.escape, _SLOT.split(step))) for step in steps)
    return all(any(re.fullmatch(pattern, action) for action in rest) for pattern in patterns)


def measure(
    memory: FieldMemory, name: str, learned: list[Trajectory], unseen: list[Trajectory]
) -> list[object]:
    space, _ = learn(memory, name, learned)
    kinds = {
        skill.id: Counter(learned[int(id)].kind for id in skill.episodes).most_common(1)[0][0]
        for skill in space.skills()
    }
    given = [(each, found[0]) for each in unseen if (found := space.skills(each.task, 1))]
    otherwise = [[kinds[skill.id] for skill in space.skills(reworded(each), 1)] for each in unseen]
    misses = [0.0] * (len(unseen) - len(given))
    count = counter(memory.settings.tokenizer)
    return [
        len(kinds),
        percent([kinds[skill.id] == each.kind for each, skill in given] + misses),
        percent([found == [each.kind] for each, found in zip(unseen, otherwise, strict=True)]),
        percent([in_order(skill.steps, each.steps) for each, skill in given] + misses),
        f"{np.mean([len(skill.steps) for _, skill in given]):.1f}",
        f"{np.mean([count(skill.text) for _, skill in given]):.0f}",
    ]


def control(memory: FieldMemory, learned: list[Trajectory], unseen: list[Trajectory]) -> list[object]:
    """The episode whose task is nearest by cosine, written as a skill is: its task, and a line a step."""
    embed, count = CachedEmbedder(), counter(memory.settings.tokenizer)
    known = embed([each.task for each in learned])

    def nearest(tasks: list[str]) -> list[tuple[Trajectory, Trajectory]]:
        return [
            (each, learned[n])
            for each, n in zip(unseen, (embed(tasks) @ known.T).argmax(axis=1), strict=True)
        ]

    given = nearest([each.task for each in unseen])
    return [
        "",
        percent([near.kind == each.kind for each, near in given]),
        percent([near.kind == each.kind for each, near in nearest(list(map(reworded, unseen)))]),
        percent([in_order(near.steps, each.steps) for each, near in given]),
        f"{np.mean([len(near.steps) for _, near in given]):.1f}",
        f"{np.mean([count(chr(10).join([near.task, *near.steps])) for _, near in given]):.0f}",
    ]


def _writes(steps: Sequence[str]) -> set[str]:
    return {step.partition("(")[0] for step in steps if step.startswith(_WRITES)}


def _share(values: Sequence[bool]) -> str:
    return percent(values) if values else ""


def _advice_row(asked: Sequence[Trajectory], given: Sequence[Sequence[str]]) -> list[object]:
    """Compare the writes in the steps given for each task with those of its ground truth."""
    pairs = [(_writes(each.needed), _writes(steps)) for each, steps in zip(asked, given, strict=True)]
    return [
        _share([bool(steps) for steps in given]),
        _share([needed == advised for needed, advised in pairs]),
        _share([bool(needed & advised) for needed, advised in pairs if needed]),
        _share([bool(advised - needed) for needed, advised in pairs]),
    ]


def held_out_tasks(memory: FieldMemory, episodes: Sequence[Trajectory]) -> list[list[object]]:
    """Cross-validate on tau-bench, so that no episode of a task is learned before that task is asked."""
    embed = CachedEmbedder()
    asked: list[Trajectory] = []
    skills: list[list[str]] = []
    nearest: list[list[str]] = []
    for fold in range(_FOLDS):
        learned = [each for each in episodes if int(each.kind) % _FOLDS != fold]
        unseen = [each for each in episodes if int(each.kind) % _FOLDS == fold]
        space, _ = learn(memory, f"airline-{fold}", learned)
        successes = [each for each in learned if each.success]
        known = embed([each.task for each in successes])
        for each in unseen:
            asked.append(each)
            skills.append([step for skill in space.skills(each.task, 1) for step in skill.steps])
            nearest.append(successes[(known @ embed([each.task])[0]).argmax()].steps)

    rows = []
    odd = [n for n, each in enumerate(asked) if int(each.kind) % 2]  # the even ids were used for tuning
    advice: dict[str, list[list[str]]] = {
        "Top skill": skills,
        "Nearest success": nearest,
        "Nothing": [[] for _ in asked],
    }
    for ids, chosen in {"All": range(len(asked)), "Odd": odd}.items():
        for name, given in advice.items():
            rows.append([ids, name, *_advice_row([asked[n] for n in chosen], [given[n] for n in chosen])])
    return rows


def show(memory: FieldMemory, name: str, episodes: Sequence[Trajectory], unrelated: Sequence[str]) -> None:
    space, seconds = learn(memory, name, episodes)
    skills = space.skills()
    times = []
    for each in episodes[:200]:
        space.skills(each.task, 3)  # embeds it
        start = time.perf_counter()
        space.skills(each.task, 3)
        times.append(time.perf_counter() - start)
    print(
        f"## {name}: {len(episodes)} episodes, {sum(each.success for each in episodes)} successful; "
        f"{len(skills)} skills from {sum(len(skill.episodes) for skill in skills)} in {seconds:.1f} s; "
        f"found in {1000 * np.median(times):.1f} ms; "
        f"given to {percent([bool(space.skills(text, 1)) for text in unrelated])}% of unrelated questions\n"
    )
    for skill in skills:
        print(
            f"[{len(skill.episodes)} episodes, success {skill.success_rate:.2f}] {skill.text}\n", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds procedural/ and locomo/")
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3], help="0 was used for tuning")
    parser.add_argument("--show", nargs="*", default=[], choices=["expert", "llama", "taubench", "large"])
    parser.add_argument("--tokenizer", help="such as cl100k_base; by default tokens are estimated")
    arguments = parser.parse_args()
    folder = arguments.data / "procedural"
    expert = alfworld(folder)
    with scratch_memory(tokenizer=arguments.tokenizer) as memory:
        rows = []
        for seed in arguments.seeds:
            sample = random.Random(seed).sample(expert, _LEARNED + _UNSEEN)
            learned, unseen = sample[:_LEARNED], sample[_LEARNED:]
            rows.append([seed, "Top skill", *measure(memory, f"skills-{seed}", learned, unseen)])
            with patch.object(refine, "AGREEMENTS", refine.AGREEMENTS[:1]):
                rows.append([seed, "No refinement", *measure(memory, f"drafts-{seed}", learned, unseen)])
            rows.append([seed, "Nearest episode", *control(memory, learned, unseen)])
        print_table(
            ["Seed", "Given", "Skills", "Right type", "Reworded", "Steps in order", "Steps", "Tokens"], rows
        )
        shuffled = random.Random(0).sample(expert, _LARGE)
        sets = {"expert": shuffled[:_LEARNED], "large": shuffled}
        sets |= {"llama": llama(folder), "taubench": taubench(folder)}
        for name in arguments.show:
            questions = [q.text for history in locomo(arguments.data / "locomo") for q in history.questions]
            show(memory, name, sets[name], questions)
        if "taubench" in arguments.show:
            print_table(
                ["Task ids", "Given", "Gets any", "Same writes", "A needed write", "A wrong write"],
                held_out_tasks(memory, sets["taubench"]),
            )


if __name__ == "__main__":
    main()
