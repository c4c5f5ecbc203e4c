"""How a dataset's classes and features are spread, as the grey-wolf paper compares them."""

import numpy as np
from scipy.stats import entropy

from ids_fs.arrays import Floats, Ints
from ids_fs.search.redundancy import correlations

HIGH_CORRELATION = 0.9
MOST_FEATURES = 2_000
"""Of more features than this, a random sample of this size is described."""


def class_structure(class_rows: Ints) -> dict[str, float]:
    largest_first = np.sort(class_rows)[::-1]
    return {
        "class_entropy": float(entropy(class_rows, base=len(class_rows))),
        "top_five_share": float(largest_first[:5].sum() / class_rows.sum()),
        "imbalance_ratio": float(largest_first[0] / largest_first[-1]),
    }


def feature_structure(X: Floats, row_weights: Floats) -> dict[str, float]:
    """Correlations and principal components of the standardised features that vary."""
    varying = np.flatnonzero(X.min(axis=0) < X.max(axis=0))
    sampled = np.sort(np.random.default_rng(0).permutation(varying)[:MOST_FEATURES])
    correlation = correlations(X[:, sampled], row_weights)
    explained = np.linalg.eigvalsh(correlation)[::-1].cumsum() / len(sampled)
    return {
        "encoded_features": len(varying),
        **({"sampled_features": len(sampled)} if len(sampled) < len(varying) else {}),
        "correlated_pairs": int(np.triu(np.abs(correlation) >= HIGH_CORRELATION, 1).sum()),
        "variance_in_ten_components": float(min(explained[:10][-1], 1)),
        "components_for_90_percent": int(np.searchsorted(explained, 0.9)) + 1,
    }
