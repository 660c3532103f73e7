"""The speed of `auto` and `predict`: python -m scripts.benchmark_predict [SECTION ...] [--write]

The sections are growth, exact, small, saved, shapes and images. The section release=FOLDER compares
with a checkout of release 0.1. Each measurement is on one thread. Times are CPU seconds, which
other work on the machine disturbs less than seconds on the clock.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from time import process_time
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from da_bench import DAPipeline, load_domains
from da_bench.datasets.encoding import encoded
from da_bench.methods import Auto, _auto_committee
from da_bench.testing import make_shifted
from scripts.common import ROOT, Data, arguments, markdown_table, publish

Rows = Iterator[tuple[object, ...]]

#: Prints the seconds of one fit and its accuracy. Release 0.1 can run it too.
FIT = """
import sys, time
from da_bench import DAPipeline
from da_bench.testing import make_shifted
rows, width, classes = map(int, sys.argv[1:])
Xs, ys, Xt, yt = make_shifted(rows, rows, width, classes, noise=4.0 if classes == 10 else 1.5)
start = time.process_time()
labels = DAPipeline("auto").fit_predict(Xs, ys, Xt)
print(time.process_time() - start, 100 * (labels == yt).mean())
"""
BOOSTING = """
import sys, pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.model_selection import cross_val_score
table = pd.read_csv(sys.argv[1]).drop(columns=["id", "day"], errors="ignore")
labels = table.pop("label")
table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), "category"))
cross_val_score(HistGradientBoostingClassifier(), table, labels)
"""
LABEL_IN_PYTHON = """
import sys, pandas as pd
from da_bench import DAPipeline
model = DAPipeline.load(sys.argv[1])
for rows in pd.read_csv(sys.argv[2], chunksize=50_000):
    model.predict(rows)
"""
PAGES = {"saved": "docs/models.md", "images": "docs/encoders.md"}
POOLED = [
    ("pie", "C05+C27:C07+C09+C29"),
    ("pie", "C07+C09+C29:C05+C27"),
    ("pacs", "photo+art_painting+cartoon:sketch"),
    ("pacs", "photo+art_painting:cartoon+sketch"),
]


class Cost(NamedTuple):
    """What a process took, and the numbers that it printed."""

    seconds: float
    gibibytes: float
    printed: list[float]


def python(*words: object, code: Path = ROOT) -> Cost:
    """Run Python with the package in the folder `code`."""
    threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    environment = os.environ | threads | {"PYTHONPATH": str(code)}
    # A child starts with its parent's peak memory, so a small process stands in between.
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); "
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    command = [sys.executable, "-c", measure, sys.executable, *map(str, words)]
    done = subprocess.run(command, cwd=code, env=environment, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(done.stderr)
    *printed, seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / (2**30 if sys.platform == "darwin" else 2**20), printed)


def fit(rows: int, code: Path = ROOT) -> Cost:
    """Fit on 10 classes in 256 columns."""
    return python("-c", FIT, rows, 256, 10, code=code)


def predict(folder: Path, *words: str, **files: Path) -> Cost:
    paths = (f"{key}={path}" for key, path in (files | {"output": folder / "out.csv"}).items())
    return python("-m", "da_bench", "predict", *paths, *words)


def generated(n_rows: int, seed: int, offset: float = 0.0) -> pd.DataFrame:
    """An id, 12 numbers with some gaps, a category, a truth value, a date, and 3 classes."""
    rng = np.random.default_rng(seed)
    X, colour = rng.normal(size=(n_rows, 12)), rng.integers(8, size=n_rows)
    scores = X[:, 0] * X[:, 1], X[:, 2] + (colour % 3 == 0) - 0.4, abs(X[:, 3]) - X[:, 4] / 2 - 0.6
    codes = np.argmax(scores + rng.normal(scale=0.3, size=(3, n_rows)), axis=0)
    table = pd.DataFrame(((X + offset) * np.arange(1, 13)).round(3)).add_prefix("x")
    days = pd.date_range("2020-01-01", periods=1000).strftime("%Y-%m-%d").to_numpy()
    return table.assign(
        x7=table["x7"].mask(rng.random(n_rows) < 0.05),
        colour=np.array(list("abcdefgh"))[colour],
        member=rng.choice(["yes", "no"], n_rows),
        day=rng.choice(days, n_rows),
        id=np.arange(n_rows),
        label=np.array(["low", "mid", "high"])[codes],
    )


def written(folder: Path, **tables: pd.DataFrame) -> dict[str, Path]:
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return {name: folder / f"{name}.csv" for name in tables}


def growth(folder: Path) -> Rows:
    yield "Rows in each domain", "Seconds", "Times the line above", "Peak GiB", "Accuracy"
    before = None
    for rows in (5000, 50_000, 500_000):
        cost = fit(rows)
        seconds, accuracy = cost.printed
        yield f"{rows:,}", f"{seconds:.1f}", before and seconds / before, cost.gibibytes, accuracy
        before = seconds


def against_release(checkout: Path) -> Rows:
    yield "Code", "Seconds", "Share of release 0.1's time", "Accuracy"
    old, new = fit(50_000, code=checkout).printed, fit(50_000).printed
    for name, (seconds, accuracy) in (("release 0.1", old), ("this release", new)):
        yield name, f"{seconds:.1f}", seconds / old[0], accuracy


def exact(folder: Path) -> Rows:
    """No domain of a built-in dataset is large enough, so some are pooled."""
    yield "Task", "Rows", "Accuracy", "Accuracy of the exact form", "Its time, as a multiple"
    tasks = [("synthetic", make_shifted(n, n, 256, 10, noise=4.0)) for n in (5000, 10_000)]
    tasks += [(f"`{dataset}`, {task}", pooled(dataset, task)) for dataset, task in POOLED]
    for name, (Xs, ys, Xt, yt) in tasks:
        accuracies, seconds = [], []
        for sample in (_auto_committee._SAMPLE_ROWS, max(len(ys), len(yt))):
            with patch.object(_auto_committee, "_SAMPLE_ROWS", sample), threadpool_limits(1):
                start = process_time()
                accuracies.append(100 * float(np.mean(Auto().fit_predict(Xs, ys, Xt) == yt)))
                seconds.append(process_time() - start)
        yield name, f"{len(ys):,} + {len(yt):,}", *accuracies, f"{seconds[1] / seconds[0]:.1f}"


def pooled(dataset: str, task: str) -> Data:
    """A task in which each side joins several domains, as in `a+b:c+d`."""
    domains = encoded({domain.name: domain for domain in load_domains(dataset)}, None)[0]
    (Xs, ys), (Xt, yt) = (
        (np.vstack([domains[n].X for n in names]), np.concatenate([domains[n].y for n in names]))
        for names in (side.split("+") for side in task.split(":"))
    )
    return Xs, ys, Xt, yt


def small(folder: Path) -> Rows:
    yield "Table", "`predict` (s)", "The script (s)", "Ratio"
    pairs = {
        "generated, 100 rows": (generated(100, 0), generated(100, 1)),
        "generated": (generated(2000, 0), generated(2000, 1)),
        "generated, with an offset": (generated(2000, 0), generated(2000, 1, offset=2)),
    }
    for name, *domains in (("wine_quality", "white", "red"), ("mushroom", "enlarging", "tapering")):
        source, target = (pd.DataFrame(d.X).assign(label=d.y) for d in load_domains(name, *domains))
        pairs[f"`{name}`"] = (
            source.sample(2000, random_state=0),
            target.sample(frac=1, random_state=0)[:2000],
        )
    for name, (source, target) in pairs.items():
        files = written(folder, source=source, target=target)
        turns = [(predict(folder, **files), python("-c", BOOSTING, files["source"])) for _ in "12"]
        ours, theirs = (min(cost.seconds for cost in costs) for costs in zip(*turns, strict=True))
        yield name, ours, theirs, ours / theirs


def saved(folder: Path) -> Rows:
    yield "New rows", "Command (s)", "Its peak GiB", "Python (s)", "Its peak GiB"
    source, model = generated(2000, 0), folder / "model.dab"
    DAPipeline().fit(source.drop(columns="label"), source["label"], generated(2000, 1)).save(model)
    for rows in (200_000, 1_000_000):
        target = written(folder, target=generated(rows, 2))["target"]
        costs = (
            predict(folder, model=model, target=target),
            python("-c", LABEL_IN_PYTHON, model, target),
        )
        yield f"{rows:,}", *(x for cost in costs for x in (f"{cost.seconds:.0f}", cost.gibibytes))


def shapes(folder: Path) -> Rows:
    yield "Input", "Seconds", "Times the first line", "Peak GiB"
    source, target = generated(10_000, 0), generated(10_000, 1, offset=0.3)
    files = written(folder, source=source, target=target)
    parts = written(folder, a=source[:5000], b=source[5000:], few=target[["id", "label"]][:100])
    sources = f"source=[{parts['a']},{parts['b']}]"
    costs = {
        "a table of 10,000 + 10,000 rows": predict(folder, **files),
        "the same from two sources": predict(folder, sources, target=files["target"]),
        "the same with 100 known labels": predict(folder, "ask=20", known=parts["few"], **files),
        "the same with `unknown=`": predict(folder, "unknown=other", **files),
        "200 classes, 10,000 + 10,000 rows of 128": python("-c", FIT, 10_000, 128, 200),
    }
    files = written(folder, source=generated(1_000_000, 0), target=generated(100_000, 1))
    costs["a table of 1,000,000 + 100,000 rows"] = predict(folder, **files)
    first = next(iter(costs.values())).seconds
    for name, cost in costs.items():
        yield name, f"{cost.seconds:.1f}", cost.seconds / first, cost.gibibytes


def images(folder: Path) -> Rows:
    """All of PACS: the sketches are labelled from the other three domains."""
    yield "9,991 images", "Seconds", "Share of the first run", "Peak GiB"
    tables = {d.name: pd.DataFrame(d.X).assign(label=d.y) for d in load_domains("pacs")}
    target = tables.pop("sketch").drop(columns="label")
    files = written(folder, source=pd.concat(tables.values()), target=target)
    with patch.dict(os.environ, DA_BENCH_CACHE=str(folder / "cache")):
        first, second = predict(folder, **files), predict(folder, **files)
    for name, cost in (("the first run", first), ("again, with the features cached", second)):
        yield name, f"{cost.seconds:.0f}", cost.seconds / first.seconds, cost.gibibytes


def main() -> None:
    sections: dict[str, Callable[[Path], Rows]] = {
        section.__name__: section for section in (growth, exact, small, saved, shapes, images)
    }
    for word in arguments() or sections:
        name, _, checkout = word.partition("=")
        with tempfile.TemporaryDirectory() as folder:
            rows = (
                against_release(Path(checkout).resolve())
                if checkout
                else sections[name](Path(folder))
            )
            header, *lines = rows
        page = PAGES.get(name, "docs/auto.md")
        publish(page, name, markdown_table(list(map(str, header)), lines))


if __name__ == "__main__":
    main()
