"""How `auto` does in each scenario: python -m scripts.study_scenarios SUITE [PART ...] [--write]

SUITE is the folder of the development suite, which `docs/auto.md` describes. The parts are
`sources`, `classes` and `labels`.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from da_bench import DAPipeline
from da_bench.core.problem import Problem, Truth
from da_bench.datasets.dataset import Domain
from da_bench.evaluation.metrics import UNKNOWN, Metrics
from da_bench.evaluation.scenarios import FewShot, OpenSet, Partial, Scenario
from da_bench.methods import auto
from da_bench.model.preparation import Preparation
from scripts.common import arguments, markdown_table, publish, suite_domain

N_DRAWS, N_ASKED = 3, 20
Line = tuple[str, float]


def fitted(problem: Problem, method: Any = "auto") -> DAPipeline:
    keywords = {k: v for k, v in problem.fit_keywords.items() if k != "unknown_classes"}
    model = DAPipeline(method, unknown=problem.unknown_classes and "unknown")
    return model.fit(problem.X_source, problem.y_source, problem.X_target, **keywords)


def score(problem: Problem, truth: Truth, metric: str = "accuracy", method: Any = "auto") -> float:
    model = fitted(problem, method)
    classes = model.method_.classes_
    codes = pd.Index(classes).get_indexer(pd.Index(model.labels_))
    return Metrics(classes, truth).scores(np.where(codes < 0, UNKNOWN, codes))[metric]


def several_sources(folder: Path, target: str, shuffled: bool = False) -> float:
    domains = {path.stem: suite_domain(folder, path.stem) for path in sorted(folder.glob("*.npz"))}
    sources = [domain for name, domain in domains.items() if name != target]
    if shuffled:
        labels = np.random.default_rng(0).permutation(sources[0].y)
        sources.append(Domain.of("shuffled", sources[0].X, labels))
    return score(*Scenario().split(sources, domains[target], [None] * len(sources), 0))


def sources(suite: Path) -> Iterator[Line]:
    cases = {
        "PACS, DINOv2": ("pacs_dinov2", False),
        "the same with a further source whose labels are shuffled": ("pacs_dinov2", True),
        "PACS, ResNet-50": ("pacs_resnet50", False),
    }
    for title, (name, shuffled) in cases.items():
        targets = sorted(path.stem for path in (suite / name).glob("*.npz"))
        found = Parallel(-1)(delayed(several_sources)(suite / name, t, shuffled) for t in targets)
        yield f"Several sources: {title}", fmean(found)


def tasks_of(suite: Path, dataset: str = "") -> list[tuple[Path, str, str]]:
    tasks = pd.read_csv(suite / "tasks.csv")[["dataset", "source", "target"]].to_numpy(str)
    return [(suite / name, *pair) for name, *pair in tasks.tolist() if dataset in ("", name)]


def in_scenario(scenario: Scenario, folder: Path, source: str, target: str) -> float:
    split = scenario.split([suite_domain(folder, source)], suite_domain(folder, target), [None], 0)
    return score(*split, scenario.metric)


def rejected_share(folder: Path, source: str, target: str) -> float:
    """The share of rows that `auto` rejects.

    It rejects them before it fits its committee, so the committee is not fitted here.
    """
    labelled = suite_domain(folder, source)
    problem = Preparation("auto").prepare(
        Problem(labelled.X, labelled.y, suite_domain(folder, target).X)
    )
    rule = auto.UnknownRows.fit(problem.X_source, codes_of(labelled), problem.X_target, "possible")
    return 100 * float(rule(problem.X_target).mean())


def codes_of(domain: Domain) -> Any:
    return np.unique(domain.y, return_inverse=True)[1]


def classes(suite: Path) -> Iterator[Line]:
    for title, scenario in (("Partial: accuracy", Partial()), ("Open set: H-score", OpenSet())):
        office31 = scenario.for_dataset("office31")
        tasks = tasks_of(suite, "office31_dinov2")
        found = Parallel(-1)(delayed(in_scenario)(office31, *task) for task in tasks)
        yield f"{title} on Office-31, DINOv2", fmean(found)
    shares = Parallel(-1)(delayed(rejected_share)(*task) for task in tasks_of(suite))
    yield "Rows that `unknown=` rejects when none is unknown: mean over the tasks", fmean(shares)
    yield "the same on the worst task", max(shares)


def with_labels(folder: Path, source_name: str, target_name: str) -> dict[str, float]:
    """Known labels do not change the committee, so it is fitted once for all draws."""
    source, target = suite_domain(folder, source_name), suite_domain(folder, target_name)
    plain = Problem(source.X, source.y, target.X)
    model = fitted(plain)
    committee, right = model.method_.committee_, model.labels_ == target.y
    probabilities = committee.predict_proba(model.prepared_.X_target)
    found: dict[str, list[float]] = defaultdict(list)

    def note(name: str, labels: Any, scored: Any = slice(None)) -> None:
        found[name].append(100 * float(np.mean((labels == target.y)[scored])))

    def knowing(rows: Any, method: str = "auto") -> DAPipeline:
        known = np.full(len(right), None)
        known[rows] = target.y[rows]
        problem = Problem(source.X, source.y, target.X, y_target=known)
        if not np.isin(target.y[rows], source.y).all():
            return fitted(problem, method)
        reused = deepcopy(committee)
        reused.fit_predict = lambda *_: committee._target_codes
        reused.target_probabilities_ = probabilities
        with patch.object(auto, "Committee", lambda **_: reused):
            return fitted(problem, method)

    for seed in range(N_DRAWS):
        scored = FewShot().split([source], target, [None], seed)[1].scored
        assert scored is not None
        few = target.with_rows(~scored)
        note("none", model.labels_, scored)
        note("three", (informed := knowing(~scored)).labels_, scored)
        diagnosis, accuracy = informed.diagnosis_, found["three"][-1] / 100
        assert diagnosis.interval and diagnosis.estimated_accuracy
        found["error"].append(100 * abs(diagnosis.estimated_accuracy - accuracy))
        found["bias"].append(100 * (diagnosis.estimated_accuracy - accuracy))
        found["covered"].append(100 * (diagnosis.interval[0] <= accuracy <= diagnosis.interval[1]))
        if not seed:
            note("alone", fitted(Problem(few.X, few.y, target.X), "logistic").labels_, scored)
            note("added", knowing(~scored, "logistic").labels_, scored)
        shuffled = np.random.default_rng(seed).permutation(len(right))
        note("twice as many", knowing(shuffled[: 2 * N_ASKED]).labels_)
        note("random", labels := knowing(shuffled[:N_ASKED]).labels_)
        note("random, rest", labels, shuffled[N_ASKED:])
    note("asked", labels := knowing(asked := model.ask(N_ASKED)).labels_)
    note("asked, rest", labels, np.setdiff1d(np.arange(len(right)), asked))
    note("all rows", model.labels_)
    return {name: fmean(values) for name, values in found.items()}


def labels(suite: Path) -> Iterator[Line]:
    tasks = tasks_of(suite)
    found = pd.DataFrame(Parallel(-1)(delayed(with_labels)(*task) for task in tasks))
    by_dataset = found.groupby([folder.name for folder, *_ in tasks]).mean()
    means = by_dataset.mean()
    titles = {
        "three": "Three labels a class: the suite's score",
        "none": "the same rows without any label",
        "alone": "a logistic regression on those labels alone",
        "added": "a logistic regression on the source and those labels",
        "error": "the error of the estimated accuracy",
        "bias": "the same with its sign, which is positive if the estimate is too high",
        "covered": "the tasks whose accuracy lies within the interval",
        "asked": f"Labelling the {N_ASKED} rows that `ask` names: the score on all rows",
        "random": "as many random rows",
        "twice as many": "twice as many random rows",
        "all rows": "no rows",
        "asked, rest": "The same on the rows that were not labelled: `ask`",
        "random, rest": "as many random rows ",
    }
    lines = [(title, float(means[name])) for name, title in titles.items()]
    worst = float((by_dataset["three"] - by_dataset["none"]).min())
    yield from (*lines[:4], ("the smallest gain of a dataset from the labels", worst), *lines[4:])


def main(suite: str, parts: Sequence[str]) -> None:
    for part in (sources, classes, labels):
        if part.__name__ in parts or not parts:
            table = markdown_table(("", "Percent"), part(Path(suite)))
            publish("docs/scenarios.md", part.__name__, table)


if __name__ == "__main__":
    main(arguments()[0], arguments()[1:])
