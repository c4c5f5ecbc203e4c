"""What a comparison's tests mean, in sentences."""

from collections.abc import Iterator, Sequence

import pandas as pd

from ids_fs.jobs.compare.metrics import FALSE_ALARMS, direction, is_held_out, is_recall, margin_of
from ids_fs.jobs.compare.result import Section
from ids_fs.jobs.compare.testing import SAME, UNDETECTED
from ids_fs.rendering.page import count, joined
from ids_fs.stats.ranks import wilcoxon_can_reject
from ids_fs.stats.significance import ALPHA
from ids_fs.tracking.schema import EVALUATION

TEST_NAMES = {"corrected_t": "corrected t", "bootstrap": "bootstrap", "wilcoxon": "Wilcoxon"}
OPTIMISTIC = "A method marked optimistic was chosen on rows that it is scored on."
MOST_NAMED = 3

_FEW = 3
_DESIGNS = {
    "corrected_t": (
        "The methods share several folds or splits, so the verdict is the Nadeau-Bengio corrected "
        "t-test, with seeds averaged within each fold. It allows for the overlap between training "
        "sets, and speaks of the methods when refitted on other data like this."
    ),
    "bootstrap": (
        "The methods share one split, so the verdict is a paired, stratified bootstrap over seeds "
        "and blocks of test rows. It speaks of other test rows like these, not of other training "
        "rows: for that, run several --split-seed values or --protocol cv."
    ),
    "wilcoxon": (
        "Wilcoxon's signed-rank test sees only how a metric varies from run to run, and not the "
        "noise of the rows that it was measured on. It gives no verdict."
    ),
}
_OF_EVALUATIONS = _DESIGNS | {
    "bootstrap": (
        "The models were scored on the same flows, so the verdict is a paired, stratified "
        "bootstrap over blocks of those flows. It speaks of these stored models on other flows "
        "like these, not of their methods when refitted."
    )
}


def p_value(p: float) -> str:
    return "<0.0001" if p < 0.0001 else f"{p:.4f}" if p < 0.1 else f"{p:.2f}"


def signed(difference: float) -> str:
    return f"{difference:+z,.4f}"


def false_alarm_rise(before: float, after: float) -> str:
    return f"raises false alarms from {before:.2%} to {after:.2%}"


def outcome_words(metric: str, outcome: str) -> str:
    """An outcome, which also says whether it is good where higher is not better."""
    if direction(metric) > 0:
        return outcome
    return {"higher": "higher (worse)", "lower": "lower (better)"}.get(outcome, outcome)


def verdict(section: Section) -> list[str]:
    """A sentence for each tested metric; one with several findings has a line for each."""
    baseline = section.label(section.group.baseline)
    if len(section.group.methods) == 1:
        return [f"Only {baseline} ran on this data and split. Run another method to compare."]
    if not section.metrics and section.group.protocol == "train":
        return [
            "No held-out rows were scored, so there is no verdict. "
            "--metric train_cv/macro_f1 compares the training scores, which are optimistic."
        ]
    sentences = [
        _sentence(
            f"{section.name(str(metric))} against the baseline ({baseline})",
            list(_findings(section, tests)),
        )
        for metric, tests in section.tests.groupby("metric", sort=False)
    ]
    sentences += _trade_offs(section)
    if section.tests["optimistic"].any() and section.group.is_optimistic(*section.group.methods):
        sentences.append(OPTIMISTIC)
    return sentences or ["Nothing could be tested."]


def design(section: Section) -> list[str]:
    """Which tests were used, and what they can conclude."""
    designs = _OF_EVALUATIONS if section.group.protocol == EVALUATION else _DESIGNS
    used = [designs[test] for test in section.tests["test"].unique()]
    if not used:
        return []
    of_alarms = f", or ±{margin_of(FALSE_ALARMS, section.margin):g} for false alarms"
    of_alarms *= FALSE_ALARMS in section.metrics
    return [
        *used,
        f"Holm's correction runs over the methods, for each metric. Significant means an adjusted "
        f"p under {ALPHA}; practically the same means that the whole 95% interval, which is not "
        f"adjusted, lies within ±{section.margin:g}{of_alarms}.",
    ]


def cautions(section: Section) -> list[str]:
    """Where the runs are too few or too uneven for the tests to say much."""
    tests = section.tests
    verdicts = tests[tests["test"] != "wilcoxon"]
    fewest = verdicts[["seeds_a", "seeds_b"]].min(axis=1)
    most = verdicts[["seeds_a", "seeds_b"]].max(axis=1)
    over_folds = verdicts["test"] == "corrected_t"
    cases = {
        "With one seed on each side, the test of {} holds for those fits; other seeds may "
        "differ.": most == 1,
        "In the test of {}, the side with one seed is taken to vary as the other side does. "
        "More seeds of it can reveal a difference that this hides.": (fewest == 1) & (most > 1),
        "With so few seeds or folds, the test of {} can miss a large difference.": (
            (most == 2) & ~over_folds
        )
        | (over_folds & (verdicts["folds"] <= _FEW)),
        "The test of {} uses only the splits shared with the baseline, so the difference is not "
        "that of the two means.": verdicts["folds"]
        < verdicts.groupby("metric")["folds"].transform("max"),
    }
    sentences = [
        text.format(_listed(section, verdicts.loc[applies, "a"].unique().tolist()))
        for text, applies in cases.items()
        if applies.any()
    ]
    return [*section.notes, *sentences, *_untested(section), *too_few(section.only_ranked)]


def too_few(wilcoxons: pd.DataFrame) -> list[str]:
    """Says so if no outcome of these Wilcoxon tests could have been significant."""
    for _, family in wilcoxons.groupby("metric"):
        pairs = needed = int(family["pairs"].max())
        while not wilcoxon_can_reject(needed, len(family)):
            needed += 1
        if needed > pairs:
            return [
                f"Too few runs: with {count(pairs, 'pair')}, Wilcoxon's test can never reach "
                f"significance here. It needs {needed}."
            ]
    return []


def _untested(section: Section) -> Iterator[str]:
    for metric in section.metrics:
        tested = set(section.tests.loc[section.tests["metric"] == metric, "a"])
        if left := [name for name in list(section.group.methods)[1:] if name not in tested]:
            yield (
                f"{section.name(metric)} is not tested for {_listed(section, left)}: no runs that "
                "have it share a seed with the baseline's."
            )


def _trade_offs(section: Section) -> Iterator[str]:
    """Names each method whose significant gain in recall comes with more false alarms."""
    tests, means = section.tests, section.wide()
    if FALSE_ALARMS not in means:
        return
    rates, alarms = means[FALSE_ALARMS], tests[tests["metric"] == FALSE_ALARMS]
    outcomes = dict(zip(alarms["a"], alarms["outcome"], strict=True))
    before, margin = rates[section.group.baseline], margin_of(FALSE_ALARMS, section.margin)
    gains = tests[tests["metric"].map(is_recall) & (tests["outcome"] == "higher")]
    rises = [
        name
        for name in gains["a"].unique()
        if rates[name] - before > (0 if outcomes.get(name) == "higher" else margin)
    ]
    rises.sort(key=lambda name: -rates[name])
    for name in rises[:MOST_NAMED]:
        unsure = ", though that rise is not significant" * (outcomes.get(name) == UNDETECTED)
        rise = false_alarm_rise(before, rates[name])
        yield f"{section.label(name)} gains recall, but {rise}{unsure}."
    if others := rises[MOST_NAMED:]:
        yield f"Recall also comes with more false alarms for {_listed(section, others)}."


def _sentence(subject: str, findings: Sequence[str]) -> str:
    return subject + (":\n" if len(findings) > 1 else ": ") + ";\n".join(findings) + "."


def _findings(section: Section, tests: pd.DataFrame) -> Iterator[str]:
    tests = tests.sort_values("difference", key=abs, ascending=False, kind="stable")
    metric = tests["metric"].iloc[0]
    outcomes = [f"{way}{rest}" for way in ("higher", "lower") for rest in ("", f", but {SAME}")]
    for outcome in outcomes:
        if len(rows := tests[tests["outcome"] == outcome]):
            closing = "," if SAME in outcome else ""
            words = outcome_words(metric, outcome)
            yield f"significantly {words}{closing} for {_with_differences(section, rows)}"
    for outcome in (SAME, UNDETECTED):
        rows = tests[tests["outcome"] == outcome]
        if len(rows) > MOST_NAMED:
            yield f"{outcome} for {len(rows)} methods"
        elif len(rows):
            yield f"{outcome} for {_with_differences(section, rows)}"
    if len(ranked := tests[tests["test"] == "wilcoxon"]):
        optimistic = ranked["optimistic"].all() and not is_held_out(metric)
        why = "these training scores are optimistic" if optimistic else "runs alone are compared"
        differing = ranked[ranked["p_adjusted"] < ALPHA]
        found = _with_differences(section, differing) if len(differing) else "no method"
        yield f"no verdict, since {why}; Wilcoxon-Holm sets apart {found}"


def _with_differences(section: Section, tests: pd.DataFrame) -> str:
    pairs = zip(tests["a"], tests["difference"], strict=True)
    return joined(
        [f"{section.label(name)} ({signed(change)})" for name, change in pairs], MOST_NAMED
    )


def _listed(section: Section, names: Sequence[str]) -> str:
    if len(names) == len(section.group.methods) - 1 > 1:
        return "each method"
    return joined([section.label(name) for name in names], MOST_NAMED)
