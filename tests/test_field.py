"""The operator against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core.field import jitted, operator
from fieldmem_core.field.operator import Edges

SIZE = 30
seeds = st.integers(0, 10_000)


def random_graph(seed, size=SIZE):
    random = np.random.default_rng(seed)
    edges = Edges(random.integers(0, size, 70), random.integers(0, size, 70), random.random(70))
    return edges, random.random(size)


def dense_laplacian(edges):
    weights = np.zeros((SIZE, SIZE))
    np.add.at(weights, (edges.source, edges.target), edges.weight)
    return np.diag(weights.sum(axis=1)) - weights.T


@given(seeds)
def test_diffusion_conserves_the_total(seed):
    edges, field = random_graph(seed)
    change = operator.laplacian(edges, field)
    np.testing.assert_allclose(change, dense_laplacian(edges) @ field, atol=1e-12)
    assert abs(change.sum()) < 1e-12


@pytest.mark.parametrize("solve", [operator.steady_state, jitted.steady_state])
@given(seed=seeds)
def test_the_steady_state_is_the_direct_solution(solve, seed):
    edges, source = random_graph(seed)
    direct = np.linalg.solve(0.7 * np.eye(SIZE) + dense_laplacian(edges), source)
    field = solve(edges, source, 0.7, 200)
    np.testing.assert_allclose(field, direct, rtol=1e-4)
    assert 0.7 * field.sum() == pytest.approx(source.sum(), rel=1e-4)  # all that enters decays


@pytest.mark.parametrize("evolve", [operator.evolve, jitted.evolve])
@given(seed=seeds, time=st.floats(0, 30))
def test_evolution_conserves_without_decay_and_decays_exponentially(evolve, seed, time):
    edges, field = random_graph(seed)
    assert evolve(edges, field, 0.0, time).sum() == pytest.approx(field.sum(), rel=1e-3)
    assert evolve(edges, field, 0.2, time).sum() == pytest.approx(field.sum() * np.exp(-0.2 * time), rel=1e-3)


def test_a_growing_graph_does_not_recompile():
    jitted.steady_state(*random_graph(0), 1.0, 5)
    compiled = jitted._steady_state._cache_size()
    for size in range(40, 1000, 97):
        jitted.steady_state(*random_graph(size, size), 0.5, size)
    assert jitted._steady_state._cache_size() == compiled
