"""How much selected subsets agree. `masks` has a row for each subset and a column a feature."""

import numpy as np
from scipy import special

from ids_fs.arrays import Floats, Ints, Mask
from ids_fs.stats.significance import ALPHA

_UNSEEN_RISK = 0.1


def nogueira(masks: Mask) -> float | None:
    """1 for equal subsets and 0 for random ones; None for one subset, or all or no features."""
    index = _index(masks.sum(0), np.array(len(masks)))
    return float(index) if np.isfinite(index) else None


def nogueira_interval(masks: Mask, groups: Ints | None = None) -> tuple[float, float] | None:
    """A 95% jackknife interval that leaves out one group of dependent subsets at a time.

    The index's published variance gives too short an interval for few runs, and none when they
    all agree. Here the lower end also allows for the share of runs that would choose otherwise
    and that so few could have missed. None for under three groups.
    """
    groups = np.arange(len(masks)) if groups is None else groups
    members = np.unique(groups)[:, None] == groups
    index, n = nogueira(masks), len(members)
    if index is None or n < 3:
        return None
    without = _index(masks.sum(0) - members @ masks.astype(float), len(masks) - members.sum(1))
    # The subsets that are left may all hold every feature, and so agree.
    error = np.sqrt((n - 1) * np.var(np.nan_to_num(without, nan=1.0)))
    reach = float(special.stdtrit(n - 1, 1 - ALPHA / 2) * error)
    seen_share = _UNSEEN_RISK ** (1 / n)
    return max(min(index - reach, index * seen_share**2), -1.0), min(index + reach, 1.0)


def mean_jaccard(masks: Mask) -> float:
    """The mean, over pairs of subsets, of their intersection's share of their union."""
    shared = masks.astype(float) @ masks.T
    sizes = masks.sum(1)
    union = sizes[:, None] + sizes - shared
    overlap = np.divide(shared, union, out=np.ones_like(shared), where=union > 0)
    return float(overlap[np.triu_indices(len(masks), 1)].mean())


def _index(counts: Floats, subsets: Ints) -> Floats:
    """The index from how often each feature, on the last axis, is in so many subsets."""
    shares = counts / subsets[..., None]
    size = shares.mean(-1)
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = (shares * (1 - shares)).mean(-1) * subsets / (subsets - 1)
        index: Floats = 1 - variance / (size * (1 - size))
    return index
