"""From a classifier's probabilities to an answer and an attack score. Stored models carry this."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ids_fs.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Decision:
    """Its arrays have an entry for each of the classifier's outputs."""

    weights: Floats | None
    """Multiply the probabilities. None leaves the answer to the classifier's own `predict`."""
    benign: Mask
    alert_threshold: float | None = None
    """A flow whose attack score is not above this gets its likeliest benign class."""

    def take(self, codes: Ints) -> Self:
        """For a classifier that has only some of these outputs."""
        weights = None if self.weights is None else self.weights[codes]
        return replace(self, weights=weights, benign=self.benign[codes])

    def weighted(self, probabilities: Floats) -> Floats:
        return probabilities if self.weights is None else probabilities * self.weights

    def shares(self, probabilities: Floats) -> Floats:
        """The weighted probabilities, scaled to add up to 1."""
        weighted = self.weighted(probabilities)
        shares: Floats = weighted / weighted.sum(axis=1, keepdims=True)
        return shares

    def attack_scores(self, probabilities: Floats) -> Floats:
        """The attack classes' share; NaN if no class is known to be benign."""
        if not self.benign.any():
            return np.full(len(probabilities), np.nan)
        weighted = self.weighted(probabilities)
        # Class by class: NumPy adds up a lone row in another order, which rounds differently.
        zeros = np.zeros(len(weighted))
        attacks, benign = (sum(weighted.T[side], zeros) for side in (~self.benign, self.benign))
        scores: Floats = attacks / (attacks + benign)
        return scores

    def answers(self, probabilities: Floats) -> Ints:
        weighted = self.weighted(probabilities)
        best: Ints = weighted.argmax(axis=1)
        if self.alert_threshold is None:
            return best
        best_benign = np.where(self.benign, weighted, -1).argmax(axis=1)
        return np.where(self.attack_scores(probabilities) > self.alert_threshold, best, best_benign)

    def alert_scores(self, probabilities: Floats) -> Floats:
        """The attack scores, with 0 for the flows whose answer is benign anyway."""
        is_quiet = self.benign[self.answers(probabilities)]
        return np.where(is_quiet, 0.0, self.attack_scores(probabilities))
