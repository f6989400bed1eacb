"""What evolving the standing field costs."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from typing import Any

import jax
import numpy as np
from scipy import sparse

from benchmarks.harness import print_table, scratch_memory
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.config import Settings
from fieldmem_core.field import jitted, operator, standing
from fieldmem_core.index import sittings
from fieldmem_core.retention.standing_field import dynamics

SIZE = 100_000
STORED_SIZE = 20_000
GAPS = {
    "a minute": timedelta(minutes=1),
    "a day": timedelta(1),
    "three months": timedelta(91),
    "a year": timedelta(365),
}


def against_scipy(_data: Path) -> None:
    """One day, with every node active. SciPy's matrix is ready made; JAX's arrays are copied each time."""
    chance, rates = np.random.default_rng(0), dynamics(Settings())
    order = np.arange(SIZE)
    threads = order // 400 * 8 + chance.integers(8, size=SIZE)  # eight conversations at a time
    table = np.stack(sittings.link(threads, order, order)[:2]).astype(np.int32)
    field, mask = chance.random((2, SIZE), np.float32)
    degree = (table >= 0).sum(axis=0).astype(np.float32)
    side, node = (table >= 0).nonzero()
    matrix = sparse.csr_array((np.ones(len(node), np.float32), (node, table[side, node])), (SIZE, SIZE))

    def with_scipy(_: int) -> Any:
        felt = operator.felt_time(mask, np.float32(1), operator.Dynamics(*map(np.float32, rates)))
        leaving = felt * (np.float32(rates.decay) + np.float32(rates.diffusion) * degree)
        rate = leaving.max()
        stays, arrives, weight = 1 - leaving / rate, felt * np.float32(rates.diffusion) / rate, np.exp(-rate)
        total, power = weight * field, field
        for k in range(1, operator.terms(rate) + 1):
            power, weight = stays * power + arrives * (matrix @ power), weight * rate / k
            total += weight * power
        return total

    arms = {
        "JAX": lambda _: jitted.evolve(table, degree, field, mask, 1, rates),
        "SciPy CSR": with_scipy,
        "NumPy": lambda _: standing.on_numpy(table, degree, field, mask, 1, rates),
    }
    np.testing.assert_allclose(arms["JAX"](0), with_scipy(0), rtol=1e-4)
    times = {name: median(each) for name, each in interleave(arms, 100).items()}
    rows = [[name, *figures(ms, ms / times["SciPy CSR"])] for name, ms in times.items()]
    print_table([f"{SIZE:,} memories, one day, on {jax.default_backend()}", "ms", "/ SciPy"], rows)


def gaps(_data: Path) -> None:
    """`evolve` through the public API, with reading and storing the field."""
    start = datetime(2020, 1, 1, tzinfo=UTC)
    rows = []
    for label, gap in GAPS.items():
        with scratch_memory() as memory:
            memory._store.worker.stop()  # or embedding would compete for the cores
            memory.space("s").add_many(
                {"text": "note", "thread": str(n // 50), "at": start} for n in range(STORED_SIZE)
            )
            memory.evolve(start)
            began = time.perf_counter()
            memory.evolve(start + gap)
            rows.append([label, *figures(1000 * (time.perf_counter() - began))])
    print_table([f"{STORED_SIZE:,} memories, idle for", "ms"], rows)
