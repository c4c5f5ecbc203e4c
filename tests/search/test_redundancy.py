import numpy as np
import pytest

from ids_fs.search import redundancy


@pytest.fixture(scope="module")
def mixed():
    """Numbers, one far from zero; levels, one never seen; a group of numbers; and a constant."""
    rng = np.random.default_rng(0)
    level = rng.integers(4, size=500)
    other = np.where(rng.random(500) < 0.5, level, rng.integers(5, size=500))
    numbers = rng.normal(size=(500, 4)) + level[:, None] + [0, 1e5, 0, 0]
    X = np.column_stack([numbers, np.eye(4)[level], np.eye(6)[other], np.full(500, 0.1)])
    return X.astype(np.float32), np.split(np.arange(15), [1, 2, 4, 8, 14])


def test_pairs_on_demand_agree_with_the_whole_matrix(mixed, monkeypatch):
    whole = redundancy.redundancy_in(*mixed)
    monkeypatch.setattr(redundancy, "MOST_FEATURES", 0)
    on_demand = redundancy.redundancy_in(*mixed)
    for bits in range(1, 2**6):
        subset = bits >> np.arange(6) & 1 == 1
        assert on_demand(subset) == pytest.approx(whole(subset), abs=1e-9)


def test_a_sample_of_pairs_estimates_a_large_subsets_mean():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 1200)) + rng.normal(size=(100, 1)) * np.linspace(0, 2, 1200)
    exact = np.abs(np.corrcoef(X.T))[np.triu_indices(1200, 1)].mean()
    measure = redundancy.redundancy_in(X, list(np.arange(1200)[:, None]))
    assert measure(np.ones(1200, bool)) == pytest.approx(exact, abs=0.02)
