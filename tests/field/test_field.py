"""The operator against closed forms."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import solve_ivp

from fieldmem_core.field import jitted, operator, standing
from fieldmem_core.field.operator import Dynamics, Edges
from fieldmem_core.field.standing import Injections, State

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


@pytest.mark.parametrize("solve", [operator.steady_state, jitted.steady_state])
@given(seed=seeds)
def test_the_steady_state_is_the_direct_solution(solve, seed):
    edges, source = random_graph(seed)
    direct = np.linalg.solve(0.7 * np.eye(SIZE) + dense_laplacian(edges), source)
    field = solve(edges, source, 0.7, 200)
    np.testing.assert_allclose(field, direct, rtol=1e-4)
    assert 0.7 * field.sum() == pytest.approx(source.sum(), rel=1e-4)  # all that enters decays


RING = np.stack((np.roll(np.arange(SIZE), 1), np.roll(np.arange(SIZE), -1)))
RATES = Dynamics(diffusion=0.02, decay=0.05, shielding=2, mask_decay=0.016)
NOTHING = Injections(np.zeros(0, int), *np.zeros((3, 0)))
backends = pytest.mark.parametrize("evolve", [standing.on_numpy, jitted.evolve])


@backends
@given(seed=seeds, days=st.floats(0, 300))
def test_evolution_conserves_without_decay_and_decays_exponentially(evolve, seed, days):
    field, two, unmasked = random_graph(seed)[1], np.full(SIZE, 2.0), np.zeros(SIZE)
    for decay in (0.0, 0.03):
        evolved = evolve(RING, two, field, unmasked, days, RATES._replace(decay=decay))
        assert evolved.sum() == pytest.approx(field.sum() * np.exp(-decay * days), rel=1e-4)
        assert evolved.min() >= 0


@backends
@pytest.mark.parametrize("days", [0.001, 1, 30, 120])
def test_the_masked_field_follows_its_equation_in_one_step_or_a_hundred(evolve, days):
    random = np.random.default_rng(1)
    start = State(0, random.random(SIZE) * (random.random(SIZE) < 0.3), 2 * random.random(SIZE))

    def change(day, field):
        flow = RATES.diffusion * (field[RING].sum(axis=0) - 2 * field) - RATES.decay * field
        return flow / (1 + RATES.shielding * start.mask * np.exp(-RATES.mask_decay * day))

    exact = solve_ivp(change, (0, days), start.field, rtol=1e-9, atol=1e-12).y[:, -1]
    stepwise = start
    for day in np.linspace(0, days, 101)[1:]:
        stepwise = standing.advance(RING, stepwise, NOTHING, day, RATES, evolve)
    for state in (stepwise, standing.advance(RING, start, NOTHING, days, RATES, evolve)):
        np.testing.assert_allclose(state.field, exact, atol=0.005 * exact.max())


def test_only_active_nodes_are_computed_and_none_after_a_long_gap():
    sizes = []

    def counting(neighbours, *rest):
        sizes.append(neighbours.shape[1])
        return standing.on_numpy(neighbours, *rest)

    chain = np.stack((np.arange(-1, 9999), np.append(np.arange(1, 10_000), -1)))
    start = State(0, np.eye(1, 10_000, 5000)[0], np.zeros(10_000))
    assert standing.advance(chain, start, NOTHING, 1, RATES, counting).field[5001] > 0
    assert not standing.advance(chain, start, NOTHING, 36_500, RATES, counting).field.any()
    assert sizes == [7]


def test_a_growing_graph_does_not_recompile():
    jitted.steady_state(*random_graph(0), 1.0, 5)
    jitted.evolve(RING, *np.ones((3, SIZE)), 1, RATES)
    compiled = jitted._steady_state._cache_size(), jitted._evolve._cache_size()
    for size in range(40, 1000, 97):
        jitted.steady_state(*random_graph(size, size), 0.5, size)
        jitted.evolve(np.full((2, size), -1), *np.ones((3, size)), size / 7, RATES._replace(decay=1 / size))
    assert (jitted._steady_state._cache_size(), jitted._evolve._cache_size()) == compiled
