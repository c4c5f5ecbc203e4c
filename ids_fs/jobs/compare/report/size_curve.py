"""The curve of held-out score against the number of features."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ids_fs.jobs.compare.report.figures import MOST_PANELS, WIDTH, axis_label, method_labels
from ids_fs.jobs.compare.report.plane import legend_inches, marker_styles
from ids_fs.jobs.compare.result import Section
from ids_fs.rendering import figures

CAPTION = (
    "Mean held-out score by the number of features, with 95% intervals: over folds or splits with "
    "the corrected t-test's variance, or on one split over resampled test rows and seeds."
)
_MOST_SERIES = 10


def size_figure(section: Section) -> Figure | None:
    sizes = section.sizes
    if sizes.empty:
        return None
    points = sizes.groupby("series", sort=False)["method"].nunique()
    # The baseline, then the curves, then the single methods for which there is room.
    baseline, *others = points.index
    names = [baseline, *sorted(others, key=lambda name: points[name] == 1)][:_MOST_SERIES]
    metrics = sizes["metric"].unique().tolist()[:MOST_PANELS]
    legend_height = legend_inches(len(names))
    margins = figures.Margins(left=0.6, top=0.35, bottom=0.55 + legend_height, between=0.6)
    figure, grid = figures.new_figure(
        WIDTH, height=3.1 + legend_height, columns=len(metrics), margins=margins, squeeze=False
    )
    labels = series_labels(section)
    for axes, metric in zip(grid[0], metrics, strict=True):
        for name, style in marker_styles(names).items():
            own = sizes[(sizes["series"] == name) & (sizes["metric"] == metric)]
            own = own.sort_values("n_features")
            x, y, low, high = own[["n_features", "mean", "ci_low", "ci_high"]].to_numpy().T
            axes.vlines(x, low, high, color=style["color"], lw=1.2, alpha=0.7)
            line = {"ls": "-" if points[name] > 1 else "", "lw": 1.4, "ms": 0.75 * style["ms"]}
            axes.plot(x, y, label=labels[name], **style | line)
        axes.set_title(axis_label(section, metric), loc="left", size=10)
        axes.set_xlabel("Features")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5]))
    handles, texts = grid[0, 0].get_legend_handles_labels()
    figure.legend(handles, texts, loc="lower center", ncols=2, frameon=False, fontsize=9)
    return figure


def series_labels(section: Section) -> dict[str, str]:
    optimistic = section.sizes["series"][section.sizes["method"].map(section.group.is_optimistic)]
    return method_labels(section.sizes["series"], set(optimistic))
