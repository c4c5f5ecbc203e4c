"""The grey wolf optimiser of Mirjalili, Mirjalili and Lewis (2014)."""

from collections.abc import Iterator

import numpy as np

from ids_fs.search.swarm import Landscape, Visit, leaders


def grey_wolf(landscape: Landscape, population: int) -> Iterator[Visit]:
    """Yield the fittest visit so far, after each iteration."""
    rng, iterations = landscape.rng, len(landscape.penalties)
    pack = landscape.scatter(population)
    visits = list(pack)
    for iteration, penalty in enumerate(landscape.penalties):
        if iteration:
            guides = np.array([leader.position for leader in leaders(visits, penalty, 3)])[:, None]
            wolves = np.array([wolf.position for wolf in pack])
            reach = 2 * (1 - (iteration - 1) / iterations)
            shape = (len(guides), *wolves.shape)
            distances = np.abs(rng.uniform(0, 2, shape) * guides - wolves)
            pack = landscape.visit((guides - rng.uniform(-reach, reach, shape) * distances).mean(0))
            visits += pack
        yield leaders(visits, penalty, 1)[0]
