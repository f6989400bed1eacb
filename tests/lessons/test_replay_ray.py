"""Replays on a real local Ray."""

from tests.helpers import run_python

# In a process of its own, since Ray is one to a process and changes its signal handlers.
PROGRAM = """
    import os, random, signal, sys, time
    from pathlib import Path
    from fieldmem_core import Case, FieldMemory, Outcome

    folder, main = Path(sys.argv[1]), os.getpid()
    cases = [Case(f"task {n}", seed=n) for n in range(8)]

    def run(case, memories):
        if os.getpid() != main and case.seed == 1 and not (folder / "killed").exists():
            (folder / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        if case.seed == 2:
            raise RuntimeError("broken")
        worth = 0.3 * ("good" in memories) - 0.3 * ("bad" in memories)
        return Outcome(worth + random.Random(repr((case.seed, memories))).gauss(0, 0.1), seconds=0)

    def verdicts(name, **settings):
        with FieldMemory(folder / name, replay_workers=2, **settings) as memory:
            found = [memory.space(text).propose(text, cases, run=run) for text in ("good", "bad", "idle")]
            if name == "local":
                import ray
                assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
                assert verdicts("second", replay_backend="ray") and ray.is_initialized()
        return [(each.status, each.gain, each.trials) for each in found]

    expected = verdicts("threads")
    assert [status for status, _, _ in expected[:2]] == ["admitted", "rejected"]
    assert verdicts("local", replay_backend="ray") == expected
    import ray
    assert (folder / "killed").exists() and not ray.is_initialized()

    from ray.cluster_utils import Cluster

    head = {"num_cpus": 2, "include_dashboard": False}
    cluster = Cluster(True, head_node_args=head)
    there = {"replay_backend": "ray", "ray_address": cluster.address}
    try:
        assert verdicts("cluster", **there) == expected
        with FieldMemory(folder / "hung", replay_timeout=1, **there) as memory:
            verdict = memory.space("a").propose("x", cases[:1], run=lambda *_: time.sleep(600))
        assert verdict.status == "inconclusive" and "did not end" in verdict.reason
    finally:
        cluster.shutdown()
"""


def test_ray_gives_the_verdicts_of_threads_even_if_a_worker_dies(tmp_path):
    assert run_python(PROGRAM, tmp_path).returncode == 0
