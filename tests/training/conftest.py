from tests.benchmarks.conftest import data, own_cache, run

__all__ = ["data", "own_cache", "run"]
