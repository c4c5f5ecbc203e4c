"""Counts the rows that change their answer as one class's decision weight rises."""

from ids_fs.arrays import Floats, Ints
from ids_fs.search.kernel.compiled import compiled


@compiled
def count_switches(
    log_odds: Floats, y: Ints, counts: Floats, offsets: Floats, code: int, grid: Floats, out: Floats
) -> None:
    """Add each row to `out[shift, step, true class, its best other class]`.

    `step` is the first of the evenly spaced log weights in `grid` at which class `code` wins.
    """
    n_steps, spacing = len(grid), grid[1] - grid[0]
    for shift in range(len(offsets)):
        for row in range(len(y)):
            rival, best = -1, 0.0
            for other in range(log_odds.shape[1]):
                score = log_odds[row, other] + offsets[shift, other]
                if other != code and (rival < 0 or score > best):
                    rival, best = other, score
            gap = best - (log_odds[row, code] + offsets[shift, code])
            step = min(max(int((gap - grid[0]) / spacing) - 1, 0), n_steps)
            while step < n_steps and grid[step] < gap:
                step += 1
            out[shift, step, y[row], rival] += counts[row]
