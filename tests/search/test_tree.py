import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import confusion_matrix
from sklearn.tree import DecisionTreeClassifier

from ids_fs.copies import distinct_rows
from ids_fs.errors import InputError
from ids_fs.search.kernel import table
from ids_fs.search.kernel.entries import MOST_COPIES
from ids_fs.search.kernel.tree import FoldKernel


@pytest.fixture(scope="module", autouse=True, params=[40, table.MOST_DENSE_CELLS])
def most_dense_cells(request):
    """With a low limit, small tables have continuous features too."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(table, "MOST_DENSE_CELLS", request.param)
        yield


def kernel(X, y, fit, scored, weights, depth, memo_bytes=2**20, owners=None):
    rows, numbers = table.prepare(X, y, np.arange(X.shape[1]) if owners is None else owners)
    return FoldKernel(rows, numbers[fit], numbers[scored], weights, depth, memo_bytes)


def reference(X, y, fit, scored, weights, depth, seed=0):
    tree = DecisionTreeClassifier(max_depth=depth, random_state=seed)
    tree.fit(X[fit], y[fit], sample_weight=weights[y[fit]])
    labels = range(len(weights))
    return confusion_matrix(y[scored], tree.predict(X[scored]), labels=labels), tree


def has_tie(tree, X, y, weights):
    """Whether some node had two equally good cuts, found by brute force."""
    by_class = np.eye(len(weights))[y] * weights
    for node, rows in enumerate(tree.decision_path(X).toarray().T.astype(bool)):
        if tree.tree_.children_left[node] < 0:
            continue
        gains = []
        for column in X[rows].T:
            left = (column <= np.unique(column)[:-1, None]) @ by_class[rows]
            sides = (left, by_class[rows].sum(0) - left)
            gains += list(sum((side**2).sum(1) / side.sum(1) for side in sides))
        if np.isclose(gains, max(gains), rtol=1e-10, atol=0).sum() > 1:
            return True
    return False


def awkward_table(rng, n_rows):
    """Dense, mostly-zero, few-valued, constant, huge and negative columns, with copied rows."""
    columns = [
        rng.normal(size=n_rows).round(4),
        rng.normal(size=n_rows).round(3) * (rng.random(n_rows) < 0.25),
        rng.integers(-3, 4, n_rows),
        np.full(n_rows, 7),
        rng.uniform(-3e34, 3e34, n_rows),
        rng.random(n_rows) < 0.15,
        -rng.exponential(1e6, n_rows),
    ]
    X = np.column_stack(columns).astype(np.float32)
    signal = (X[:, 0] > 0) + 2 * (X[:, 1] != 0) + X[:, 5] + (X[:, 4] > 1e34)
    y = np.where(rng.random(n_rows) < 0.3, rng.integers(0, 5, n_rows), signal).astype(int)
    copies = rng.integers(n_rows, size=2 * n_rows)
    return X[copies], y[copies]


@pytest.mark.parametrize("weighted", [False, True])
def test_equals_scikit_learn_wherever_there_are_no_ties(weighted):
    compared = 0
    for seed in range(60):
        rng = np.random.default_rng(seed)
        X, y = awkward_table(rng, 300)
        fit, scored = np.arange(400), np.arange(400, 600)
        fit = fit[y[fit] != seed % 7]  # Often leaves a class out of training.
        weights = rng.uniform(0.2, 9, 6) if weighted else np.ones(6)
        features = np.flatnonzero(rng.random(7) < 0.75)
        depth = 1 + seed % 4
        expected, tree = reference(X[:, features], y, fit, scored, weights, depth)
        if not has_tie(tree, X[fit][:, features], y[fit], weights):
            compared += 1
            found = kernel(X, y, fit, scored, weights, depth).confusion(features)
            np.testing.assert_array_equal(found, expected)
    assert compared >= 30


@settings(max_examples=25)
@given(st.integers(0, 2**32), st.integers(2, 3000))
def test_a_full_tree_tells_apart_all_rows_that_differ(seed, n_rows):
    rng = np.random.default_rng(seed)
    X, y = awkward_table(rng, n_rows)
    features = np.flatnonzero(rng.random(7) < 0.5)
    features = features if len(features) else np.array([3])
    rows, weights = np.arange(len(y)), rng.uniform(0.2, 9, 6)
    expected, _ = reference(X[:, features], y, rows, rows, weights, None)
    found = kernel(X, y, rows, rows, weights, None).confusion(features)
    np.testing.assert_array_equal(found, expected)


@settings(max_examples=10)
@given(st.integers(0, 2**32))
def test_the_memo_changes_no_result(seed):
    rng = np.random.default_rng(seed)
    X, y = awkward_table(rng, 600)
    fold = np.arange(800), np.arange(800, 1200)
    weights = rng.uniform(0.2, 9, 6)
    roomy, cramped = (kernel(X, y, *fold, weights, 12, size) for size in (2**22, 0))
    for subset in rng.random((20, 7)) < 0.6:
        features = np.flatnonzero(subset)
        fresh = kernel(X, y, *fold, weights, 12).confusion(features)
        np.testing.assert_array_equal(roomy.confusion(features), fresh)
        np.testing.assert_array_equal(cramped.confusion(features), fresh)


@pytest.mark.parametrize("seed", range(8))
def test_estimates_never_hide_the_best_cut_of_a_large_node(seed):
    """Weak signals and rare classes make many cuts close; zeros make long stretches."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6000, 12)).astype(np.float32)
    X[:, :4] *= rng.random((6000, 4)) < 0.6
    X[:, 4:6] = X[:, 4:6].round(2)
    y = np.digitize(X @ rng.normal(size=12) + 4 * rng.normal(size=6000), [0, 4, 9, 12])
    fold = np.arange(4000), np.arange(4000, 6000)
    weights = rng.uniform(0.2, 50, 5) if seed % 2 else np.ones(5)
    expected, _ = reference(X, y, *fold, weights, 3)
    np.testing.assert_array_equal(
        kernel(X, y, *fold, weights, 3).confusion(np.arange(12)), expected
    )


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("n_classes", [2, 10, 40])
def test_continuous_features_give_the_very_tree_that_dense_ones_give(seed, n_classes, monkeypatch):
    """Dense features are always scanned exactly, so this covers ties and round-off too."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1500, 4)).round(2).astype(np.float32)
    X = np.column_stack([X, -X[:, 0], X[:, 1].round(1)])
    y = (3 * X[:, 0] + X[:, 1] + rng.normal(size=1500)).astype(int) % n_classes
    fold = rng.geometric(0.003, 9000) % 1000, np.arange(1000, 1500)
    weights = np.exp(rng.uniform(-2, 5, n_classes)) if seed % 2 else np.ones(n_classes)
    found = []
    for most_cells in (0, 1500):
        monkeypatch.setattr(table, "MOST_DENSE_CELLS", most_cells)
        found.append(kernel(X, y, *fold, weights, None).confusion(np.arange(6)))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("seed", range(4))
def test_rows_with_more_copies_than_an_entry_holds_count_in_full(seed):
    rng = np.random.default_rng(seed)
    X, y = awkward_table(rng, 300)
    copies = rng.choice([1, MOST_COPIES, MOST_COPIES + 1, 2 * MOST_COPIES, 500], len(y))
    rows, weights = np.arange(len(y)).repeat(copies), rng.uniform(0.2, 9, 6)
    expected, _ = reference(X, y, rows, rows, weights, 3)
    found = kernel(X, y, rows, rows, weights, 3).confusion(np.arange(7))
    np.testing.assert_array_equal(found, expected)


def test_more_distinct_rows_than_entries_can_number_are_refused(monkeypatch):
    monkeypatch.setattr(table, "MOST_ROWS", 2)
    with pytest.raises(InputError, match="row limit"):
        table.prepare(np.eye(3, dtype=np.float32), np.arange(3), np.arange(3))


def test_the_levels_of_a_column_give_the_same_tree_together_or_apart():
    rng = np.random.default_rng(0)
    levels = rng.geometric(0.4, (2000, 2)).clip(max=8) - 1
    X = np.hstack([np.eye(8)[levels[:, 0]], np.eye(8)[levels[:, 1]]]).astype(np.float32)
    y = (levels.sum(1) + (rng.random(2000) < 0.2)) % 3
    fold, weights = (np.arange(1400), np.arange(1400, 2000)), np.ones(3)
    together = kernel(X, y, *fold, weights, 5, owners=np.arange(16) // 8)
    apart = kernel(X, y, *fold, weights, 5)
    for features in (np.arange(8), np.arange(8, 16), np.arange(16)):
        np.testing.assert_array_equal(together.confusion(features), apart.confusion(features))


def test_the_extremes_of_float32_are_cut_between():
    limit = np.finfo(np.float32).max
    X = np.array([[-limit], [np.nextafter(limit, 0)], [limit]], np.float32)
    rows = np.arange(3)
    found = kernel(X, rows, rows, rows, np.ones(3), None).confusion(np.array([0]))
    np.testing.assert_array_equal(found, np.eye(3))


def test_merging_joins_exactly_the_equal_labelled_rows():
    rng = np.random.default_rng(0)
    X, y = rng.integers(0, 3, (2000, 5)).astype(np.float32), rng.integers(0, 3, 2000)
    positions, numbers = distinct_rows(X, y)
    table = np.column_stack([X, y])
    assert len(positions) == len(np.unique(table, axis=0))
    np.testing.assert_array_equal(table[positions][numbers], table)
