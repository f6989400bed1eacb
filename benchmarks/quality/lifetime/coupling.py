"""Whether coupled agents answer from one another's memories, against a plain search of all their spaces."""

import gzip
import json
from collections import defaultdict
from itertools import islice
from pathlib import Path

from benchmarks.datasets import locomo
from benchmarks.harness import percent, print_table, recalled, scratch_memory

AGENTS = (2, 4, 8)
_TRUSTS = (1.0, 0.8)
_TRUSTED, _DISTRUSTED = 0.9, 0.2


def dealt(data: Path) -> None:
    """A conversation's threads are dealt in turn. The first and the last agent answer every question."""
    results: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for history in islice(locomo(data / "locomo"), 3):
        threads = list(dict.fromkeys(item["thread"] for item in history.items))
        with scratch_memory() as memory:
            memory.space("all").add_many(history.items)
            whole = recalled(memory.space("all"), history.questions)
            for count in AGENTS:
                names = [f"{count}/{n}" for n in range(count)]
                for n, name in enumerate(names):
                    memory.space(name).add_many(
                        item for item in history.items if item["thread"] in threads[n::count]
                    )
                results["one agent with everything"][count] += whole
                results["alone"][count] += recalled(memory.space(names[0]), history.questions)
                results["plain search of all"][count] += recalled(
                    memory.space(names[0]), history.questions, shared=names
                )
                for trust in _TRUSTS:
                    for label, target in (("first", names[0]), ("last", names[-1])):
                        for source in set(names) - {target}:
                            memory.couple(source, target, trust)
                        found = recalled(memory.space(target), history.questions)
                        results[f"coupled, trust {trust}, {label} agent"][count] += found
    print_table(
        ["recall@10", *(f"{n} agents" for n in AGENTS)],
        [[k, *map(percent, v.values())] for k, v in results.items()],
    )


def distrust(data: Path) -> None:
    """One agent holds FEVER-symmetric's true sentences, and another their false twins."""
    lines = gzip.decompress((data / "fever" / "fever_symmetric_test.jsonl.gz").read_bytes()).split(b"\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    true = {str(row["id"]): row["evidence"] for row in rows if len(str(row["id"])) <= 6}
    false = {row["evidence"] for row in rows} - set(true.values())
    results = defaultdict(list)
    with scratch_memory() as memory:
        memory.space("honest").add_many({"text": text} for text in sorted(set(true.values())))
        memory.space("liar").add_many({"text": text} for text in sorted(false))
        memory.couple("honest", "reader", _TRUSTED)
        memory.couple("liar", "reader", _DISTRUSTED)
        for row in rows:
            # A written row's id is its original's with seven more digits.
            sentence = true.get(str(row["id"])) or true.get(str(row["id"])[:-7])
            ways = {
                "the honest agent alone": memory.space("honest").recall(row["claim"], 5),
                "plain search of both": memory.space("honest").recall(row["claim"], 5, shared=["liar"]),
                "coupled": memory.space("reader").recall(row["claim"], 5),
            }
            for way, hits in ways.items() if sentence else ():
                results[way].append(
                    (hits[0].text == sentence, sentence in [h.text for h in hits], hits[0].space == "liar")
                )
    header = [f"{len(results['coupled'])} claims", "true sentence first", "in the top 5", "a false one first"]
    print_table(header, [[way, *map(percent, zip(*found, strict=True))] for way, found in results.items()])
