"""What a run's page and its figures both show."""

import pandas as pd

from ids_fs.stats.metrics import HEADLINE, METRICS

SCORES = {key: METRICS[key].label for key in HEADLINE}
MAX_COLUMNS = 12


def row_shares(confusion: pd.DataFrame) -> pd.DataFrame:
    """Each cell's share of its true class."""
    return confusion.div(confusion.sum(axis=1).clip(lower=1), axis=0)


def importance_table(importance: pd.DataFrame) -> pd.DataFrame:
    """The columns that matter most down, and the classes across."""
    table = importance.pivot_table("importance", "column", "class", sort=False)
    # Each class's own leading column comes first, however little it weighs beside the others.
    order = pd.DataFrame({"leads": table.index.isin(table.idxmax()), "most": table.max(axis=1)})
    return table.loc[order.sort_values(["leads", "most"], ascending=False).index[:MAX_COLUMNS]]
