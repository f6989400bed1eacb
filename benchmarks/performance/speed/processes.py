"""What only a fresh process shows: its memory, its imports and its start."""

import compileall
import json
import subprocess
import sys
from pathlib import Path
from statistics import median

import fieldmem_core
from benchmarks.harness import print_table
from benchmarks.performance.speed.workload import SPACE, Kept, Workload
from benchmarks.performance.timing import figure, figures, interleave
from fieldmem_core.models.minilm import SOURCE

_HEAVY = ("jax", "chromadb", "onnxruntime", "torch", "langchain", "langgraph", "llama_index")
_IMPORTS = 5
_STARTS = 3


def memory(work: Workload) -> None:
    rows = []
    for kept in work.stores:
        report = _python(
            "-m", "benchmarks.performance.speed.resident", str(kept.fieldmem), SPACE, *work.questions[:20]
        )
        vector, idle, above = (size / 1e6 for size in json.loads(report.stdout))
        raw = vector * kept.size
        rows.append([f"{kept.size:,}", *figures(idle, above, raw, above / raw)])
    print("Resident MB after 20 recalls. The idle process has the embedder loaded and no store open.\n")
    print_table(["messages", "idle", "above idle", "raw float32 vectors", "ratio"], rows)


def imports(_: Workload) -> None:
    commands = {
        "`import fieldmem_core`": ("-c", "import fieldmem_core"),
        "`fieldmem --help`": ("-m", "fieldmem_core", "--help"),
        "Python alone": ("-c", "pass"),
    }
    times = interleave(
        {name: lambda _, c=command: _python(*c) for name, command in commands.items()}, _IMPORTS
    )
    rows = []
    for name, command in commands.items():
        log = _python("-X", "importtime", *command).stderr
        modules = [line.rpartition("|")[2].strip() for line in log.splitlines()]
        loaded = [heavy for heavy in _HEAVY if any(module.startswith(heavy) for module in modules)]
        rows.append([name, figure(median(times[name])), ", ".join(loaded) or "none"])
    print_table(["", "median ms", "of JAX, Chroma, ONNX Runtime, torch and the frameworks, loads"], rows)


def cold(work: Workload) -> None:
    compileall.compile_dir(Path(fieldmem_core.__file__).parent, quiet=1)  # as an installed package is
    rows = [_cold(kept, work.questions) for kept in work.stores]
    print(f"A cold start: median ms of {_STARTS}. The script loads Chroma and the model, and queries once.\n")
    print_table(["messages", "`fieldmem recall`", "bare script", "ratio"], rows)


def _cold(kept: Kept, questions: list[str]) -> list[str]:
    files = [SOURCE.fetch(file) for file in ("onnx/model.onnx", "tokenizer.json")]
    own = ("-m", "fieldmem_core", "--store", str(kept.fieldmem), "recall", "--space", SPACE)
    bare = ("-m", "benchmarks.performance.speed.bare", str(kept.chroma), *files)
    times = interleave(
        {"own": lambda n: _python(*own, questions[n]), "bare": lambda n: _python(*bare, questions[n])},
        _STARTS,
    )
    ours, theirs = map(median, times.values())
    return [f"{kept.size:,}", *figures(ours, theirs, ours / theirs)]


def _python(*arguments: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"python {' '.join(arguments)} failed:\n{done.stderr}")
    return done
