"""How good `auto` is, and how well it knows: python -m scripts.study_auto SUITE [--write]

SUITE is a folder with a subfolder a dataset, a file a domain (CSV with a column `label`, or NPZ
with `X` and `y`), and `tasks.csv`. That lists dataset, kind, source and target, and the percent
accuracy of the baselines `logistic`, `boosting` and `auto_0_1`. Target labels only ever score.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations, product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from da_bench import DAPipeline, load_domains
from da_bench.datasets.encoding import encoded
from da_bench.methods import NN, Auto
from da_bench.methods._auto_estimate import interval, own_error
from da_bench.methods._auto_weights import Thresholds, weigh
from scripts.common import (
    SURF,
    arguments,
    load_task,
    markdown_table,
    preprocessed,
    publish,
    raw_task,
    suite_domain,
    tasks_at_hand,
)
from tests.shifts import SHIFTS

PAGE = "docs/auto.md"
CLASSIC = {"SURF": SURF, "PIE": "pie", "COIL-20": "coil20", "MNIST-USPS": "mnist_usps"}
ENCODED = [("office31", "resnet50"), ("office31", "dinov2_base"), ("amazon_reviews", "e5_small")]
HARM_TASKS = {
    "SURF": (SURF, "caltech:amazon"),
    "PIE": ("pie", "C07:C29"),
    "COIL-20": ("coil20", "coil1:coil2"),
    "MNIST-USPS": ("mnist_usps", "mnist:usps"),
    "VGG": ("office_caltech_vgg", "dslr:webcam"),
    "DeCAF6": ("office_caltech_decaf6", "dslr:webcam"),
    "digits": ("digits", "plain:rotated"),
}
#: Each threshold is tried at these multiples, and self-training's share at these values.
MULTIPLES, SHARES = (0.5, 1, 2, 4), (0.5, 0.75, 1.0)
WANTED_COVERAGE = 0.9


@dataclass(frozen=True)
class Outcome:
    """One task's figures, and what it takes to vote again with other thresholds."""

    figures: dict[str, Any]
    evidence: Any
    opinions: Any
    truth: Any


def outcome(dataset: str, Xs: Any, ys: Any, Xt: Any, yt: Any, **options: Any) -> Outcome:
    """Fit as `predict` does, and score what a user would see."""
    model = DAPipeline("auto", **options).fit(Xs, ys, Xt)
    method: Any = model.method_.committee_
    rows, diagnosis, yt = model.prepared_.X_target, model.diagnosis_, np.asarray(yt)
    hits, truth = model.labels_ == yt, yt[:, None] == model.classes_
    source_only = method.blend_.predict_proba(method.unmoved_(rows)).argmax(axis=1)
    confidence = model.predictions().probabilities.max(axis=1)
    low, high = diagnosis.interval or (0, 1)
    figures = {
        "dataset": dataset,
        "rows": len(yt),
        "accuracy": hits.mean(),
        "balanced": pd.Series(hits).groupby(yt).mean().mean(),
        "source only": truth[np.arange(len(yt)), source_only].mean(),
        "estimate": diagnosis.estimated_accuracy,
        "source-only estimate": diagnosis.source_only_accuracy,
        "source CV": method.source_accuracy_,
        "covered": float(low <= hits.mean() <= high),
        "width": high - low,
        "mean confidence": confidence.mean(),
        "share error": abs(list(diagnosis.class_shares.values()) - truth.mean(axis=0)).sum() / 2,
        "adapted": 1 - method.weights_.unmoved,
        **method.signs_._asdict(),
    }
    return Outcome(figures, method.evidence_, method._opinions(rows, everyone=True), truth)


def suite_outcome(folder: Path, source: str, target: str) -> Outcome:
    labelled, unlabelled = suite_domain(folder, source), suite_domain(folder, target)
    return outcome(folder.name, labelled.X, labelled.y, unlabelled.X, unlabelled.y)


def classic_outcome(title: str, task: str) -> Outcome:
    return outcome(title, *load_task(CLASSIC[title], task), preprocessing=None)


def encoded_outcomes(dataset: str, encoder: str) -> Iterator[Outcome]:
    domains = encoded({each.name: each for each in load_domains(dataset)}, encoder)[0]
    for source, target in permutations(domains.values(), 2):
        title = f"{dataset}, {encoder}"
        yield outcome(title, source.X, source.y, target.X, target.y, preprocessing=None)


def figures_of(outcomes: list[Outcome]) -> pd.DataFrame:
    table = pd.DataFrame([each.figures for each in outcomes])
    for name in ("estimate", "source CV", "mean confidence"):
        table[f"{name} error"] = (table[name] - table["accuracy"]).abs()
    table["source-only error"] = (table["source-only estimate"] - table["source only"]).abs()
    return table


def by_dataset(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby("dataset", sort=False).mean(numeric_only=True)


def percent_table(table: pd.DataFrame) -> str:
    rows = ([name, *(f"{100 * cell:.1f}" for cell in row)] for name, row in table.iterrows())
    return markdown_table(["", *table.columns], rows)


def accuracies_left_out(outcomes: list[Outcome]) -> "pd.Series[float]":
    """Each dataset's accuracy with the thresholds that are best on the other datasets."""
    signs = product(*([value * times for times in MULTIPLES] for value in Thresholds()[:-1]))
    grid = [Thresholds(*values, share) for values, share in product(signs, SHARES)]

    def accuracies(each: Outcome) -> list[float]:
        weights, rows = [weigh(each.evidence, point) for point in grid], np.arange(len(each.truth))
        found = {w: each.truth[rows, w.vote(*each.opinions).argmax(1)].mean() for w in {*weights}}
        return [found[w] for w in weights]

    names = [each.figures["dataset"] for each in outcomes]
    means = pd.DataFrame(map(accuracies, outcomes), index=names).groupby(level=0).mean().T
    others = means.rsub(means.sum(axis=1), axis=0)
    # Among equally good thresholds, none is preferred.
    return means.where(others >= others.max() - 1e-9).mean()


def estimates_left_out(table: pd.DataFrame) -> pd.DataFrame:
    """Each task's estimate and interval, with the three constants fitted on the other datasets."""
    signs = table[["kernel_doubt", "upheaval"]].to_numpy()
    accuracy, confidence, rows = (table[c].to_numpy() for c in ("accuracy", "confidence", "rows"))
    weights = table.groupby("dataset")["rows"].transform("size").to_numpy() ** -0.5
    fragility, found = table["fragility"].to_numpy(), []
    for dataset in table["dataset"].unique():
        others = (table["dataset"] != dataset).to_numpy()
        system, excess = signs * weights[:, None], (confidence - accuracy) * weights
        fitted = np.linalg.lstsq(system[others], excess[others])[0]
        guess = np.clip(confidence - signs @ fitted, 0.01, 0.999)
        needed = abs(guess - accuracy) / np.sqrt(guess * (1 - guess)) - rows**-0.5
        needed /= [own_error(each) for each in fragility]
        margin = float(np.quantile(needed[others], WANTED_COVERAGE))
        for task in np.flatnonzero(~others):
            low, high = interval(guess[task], rows[task], fragility[task], margin)
            error, covered = abs(guess[task] - accuracy[task]), low <= accuracy[task] <= high
            found.append((dataset, error, float(covered), high - low))
    return pd.DataFrame(found, columns=["dataset", "estimate error", "covered", "width"])


def suite_table(table: pd.DataFrame, tasks: pd.DataFrame, left_out: "pd.Series[float]") -> str:
    means, baselines = by_dataset(table), by_dataset(tasks) / 100
    means["left out"], means["release 0.1"] = left_out, baselines["auto_0_1"]
    means["baseline"] = baselines[["logistic", "boosting"]].max(axis=1)
    means["gain"] = means["accuracy"] - means["baseline"]
    shown = ["accuracy", "left out", "balanced", "source only", "baseline", "gain", "release 0.1"]
    means = means[[*shown, "adapted", "estimate"]]
    return percent_table(pd.concat([means, means.mean().to_frame("**mean**").T]))


def estimate_table(table: pd.DataFrame) -> str:
    left_out = estimates_left_out(table)
    rows = {
        "error of the estimate": table["estimate error"],
        "error of the estimate, left out": left_out["estimate error"],
        "error of cross-validation in the source": table["source CV error"],
        "tasks that the interval covers": table["covered"],
        "tasks that it covers, left out": left_out["covered"],
        "width of the interval": table["width"],
        "gap between mean confidence and accuracy": table["mean confidence error"],
        "error of the source-only estimate": table["source-only error"],
        "error of the class shares": table["share error"],
    }
    datasets = {name: left_out if "left out" in name else table for name in rows}
    columns = {
        "mean over datasets": {
            name: values.groupby(datasets[name]["dataset"]).mean().mean()
            for name, values in rows.items()
        },
        "mean over tasks": {name: values.mean() for name, values in rows.items()},
    }
    return percent_table(pd.DataFrame(columns))


def harm(dataset: str, task: str) -> list[float]:
    """Gains over 1-NN on altered targets, and then the gain of new rows over fitted ones."""
    raw, gains = raw_task(dataset, task), []
    for shift in SHIFTS:
        Xs, ys, Xt, yt = preprocessed(dataset, shift(*raw, np.random.default_rng(0)))
        own, plain = (np.mean(cls().fit_predict(Xs, ys, Xt) == yt) for cls in (Auto, NN))
        gains.append(float(own - plain))
    Xs, ys, Xt, yt = preprocessed(dataset, raw)
    first = np.random.default_rng(0).permutation(len(yt)) % 2 == 0
    hits = [Auto().fit(Xs, ys, Xt[half]).predict(Xt) == yt for half in (first, ~first)]
    fitted, new = np.where(first, hits[0], hits[1]), np.where(first, hits[1], hits[0])
    return [*gains, float(new.mean() - fitted.mean())]


def harm_table() -> str:
    names = ["classes skewed 10 to 1", "half the classes absent", "no shift", "new rows"]
    found = Parallel(n_jobs=-1)(delayed(harm)(*task) for task in HARM_TASKS.values())
    return percent_table(pd.DataFrame(dict(zip(HARM_TASKS, found, strict=True)), index=names))


def benchmark_table(outcomes: list[Outcome]) -> str:
    shown = ["accuracy", "balanced", "source only", "estimate", "covered", "mean confidence"]
    return percent_table(by_dataset(figures_of(outcomes))[shown])


def main() -> None:
    if len(arguments()) != 1:
        raise SystemExit(__doc__)
    suite, in_parallel = Path(arguments()[0]), Parallel(n_jobs=-1)
    tasks = pd.read_csv(suite / "tasks.csv")
    listed = tasks[["dataset", "source", "target"]].to_numpy()
    outcomes = in_parallel(delayed(suite_outcome)(suite / name, s, t) for name, s, t in listed)
    table = figures_of(outcomes)
    publish(PAGE, "suite", suite_table(table, tasks, accuracies_left_out(outcomes)))
    publish(PAGE, "estimate", estimate_table(table))

    classic = [(title, task) for title, name in CLASSIC.items() for task in tasks_at_hand(name)]
    outcomes = in_parallel(delayed(classic_outcome)(*task) for task in classic)
    outcomes += [each for pair in ENCODED for each in encoded_outcomes(*pair)]
    publish(PAGE, "benchmarks", benchmark_table(outcomes))
    publish(PAGE, "harm", harm_table())


if __name__ == "__main__":
    main()
