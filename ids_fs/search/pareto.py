"""Dominance, crowding and hypervolume. Every objective is maximised."""

import moocore
import numpy as np

from ids_fs.arrays import Floats, Ints, Mask


def ranks(objectives: Floats) -> Ints:
    """The number of each point's front, from 0."""
    return np.asarray(moocore.pareto_rank(objectives, maximise=True))


def non_dominated(objectives: Floats) -> Mask:
    return np.asarray(moocore.is_nondominated(objectives, maximise=True, keep_weakly=True))


def crowding(front: Floats) -> Floats:
    """How far each point of one front is from its neighbours; infinite at the ends."""
    distances = np.zeros(len(front))
    for values in front.T:
        if (span := np.ptp(values)) > 0:
            order = np.argsort(values, kind="stable")
            distances[order[1:-1]] += (values[order[2:]] - values[order[:-2]]) / span
            distances[order[[0, -1]]] = np.inf
    return distances / len(front.T)


def best_first(objectives: Floats) -> Ints:
    """The points in NSGA-II's order: by front, then the least crowded."""
    rank = ranks(objectives)
    distances = np.empty(len(rank))
    for front in np.unique(rank):
        distances[rank == front] = crowding(objectives[rank == front])
    return np.lexsort((-distances, rank))


def hypervolume(macro_f1: Floats, worst_class_recall: Floats, share_left_out: Floats) -> float:
    """The volume that subsets dominate, always on this one scale and from the origin."""
    points = np.column_stack([macro_f1, worst_class_recall, share_left_out])
    return float(moocore.hypervolume(points, ref=np.zeros(3), maximise=True))
