"""Public agent trajectories as episodes. Labels stay in `kind` and `needed`, away from the library."""

import gzip
import json
from pathlib import Path
from typing import Any, NamedTuple

from fieldmem_core.values.messages import ToolCall

_TASK = "Your task is to:"


class Trajectory(NamedTuple):
    task: str
    steps: list[str]
    success: bool
    kind: str
    name: str = ""
    needed: tuple[str, ...] = ()
    """The tools that the task's ground truth calls."""


def _lines(path: Path) -> list[Any]:
    with gzip.open(path, "rt") as file:
        return [json.loads(line) for line in file]


def alfworld(folder: Path) -> list[Trajectory]:
    return [
        Trajectory(
            row["conversations"][0]["value"].split(_TASK)[1].strip(),
            [turn["value"] for turn in row["conversations"] if turn["from"] == "gpt"],
            True,
            row["task_type"],
            row["name"],
        )
        for row in _lines(folder / "alfworld_expert_train.jsonl.gz")
    ]


def llama(folder: Path) -> list[Trajectory]:
    found = []
    for row in _lines(folder / "alfworld_knowagent_llama-2-13b_D0.jsonl.gz"):
        task, *lines = row["traj"].split(_TASK)[1].splitlines()
        said = [line[1:].strip() for line in lines if line.startswith(">")]
        if steps := [line for line in said if line and not line.startswith(("Think", "ActionPath"))]:
            found.append(Trajectory(task.strip(), steps, bool(row["result"]), row["name"].split("-")[0]))
    return found


def taubench(folder: Path) -> list[Trajectory]:
    """The task is the customer's first message, which is all that the agent knows at the start."""
    found = []
    for row in json.loads(gzip.decompress((folder / "taubench_gpt-4o-airline.json.gz").read_bytes())):
        calls = [call["function"] for message in row["traj"] for call in message.get("tool_calls") or ()]
        if steps := [ToolCall("", call["name"], call["arguments"]).as_step() for call in calls]:
            task = next(message["content"] for message in row["traj"] if message["role"] == "user")
            truth = row["info"]["task"]["actions"] if "info" in row else []
            needed = tuple(action["name"] for action in truth)
            found.append(Trajectory(task, steps, row["reward"] == 1, str(row["task_id"]), needed=needed))
    return found
