"""The figure of what each threshold on the attack score would give."""

from collections.abc import Mapping

import numpy as np
from matplotlib.ticker import FuncFormatter, NullLocator

from ids_fs.arrays import Floats
from ids_fs.rendering import figures
from ids_fs.rendering.figures import BLUE, INK, ORANGE, Margins


def curves_figure(
    rates: Floats, detected: Floats, precisions: Floats, metrics: Mapping[str, float]
) -> bytes:
    """The ROC curve on a logarithmic axis, since only its low end is of use; and precision."""
    figure, (roc, precision) = figures.new_figure(height=3.0, columns=2, margins=Margins())
    lowest = min(10 ** np.floor(np.log10(rates[rates > 0].min())), 0.01)
    recall = np.concatenate([[0], detected])
    # In steps, since no threshold parts the flows that have the same score.
    roc.plot([lowest, *rates.clip(lowest)], recall, color=BLUE, drawstyle="steps-post")
    point = max(metrics["false_alarm_rate"], lowest), metrics["detection_rate"]
    roc.scatter(*point, s=45, color=ORANGE, zorder=3, clip_on=False, label="This detector")
    roc.set(xscale="log", xlim=(lowest, 1), xlabel="False alarms", ylabel="Attacks detected")
    roc.set_xticks(10.0 ** np.arange(0, np.log10(lowest) - 0.5, -1 if lowest > 1e-4 else -2))
    roc.xaxis.set_major_formatter(FuncFormatter(lambda rate, _: f"{100 * rate:g}%"))
    roc.xaxis.set_minor_locator(NullLocator())
    roc.legend(loc="best", fontsize=8, edgecolor=figures.FAINT)
    precision.plot(recall, [precisions[0], *precisions], color=BLUE, drawstyle="steps-pre")
    precision.set(xlabel="Attacks detected", ylabel="Precision of the alerts")
    titles = (
        f"ROC, area {metrics['roc_auc']:.4f}",
        f"Precision-recall, area {metrics['pr_auc']:.4f}",
    )
    for axes, title in zip((roc, precision), titles, strict=True):
        axes.set_title(title, loc="left", size=10, color=INK)
    return figures.png(figure)
