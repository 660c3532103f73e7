"""Run the jobs that have no result yet, and store each record as it arrives."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from da_bench.core import plugins
from da_bench.core.registry import method_info
from da_bench.datasets.dataset import Domain
from da_bench.evaluation.execute import Execution
from da_bench.evaluation.job import DescribedJob
from da_bench.evaluation.record import Record
from da_bench.execution.executors import Backend, Executor
from da_bench.execution.fingerprint import are_unchanged, plugin_libraries
from da_bench.execution.store import FittedSearch, Store
from da_bench.execution.versions import library_versions
from da_bench.execution.worker import Order
from da_bench.numerics.progress import progress

log = logging.getLogger(__name__)

#: Finds, in a job's status, our own refusal, a failed allocation, or a kill by the system.
_LACK_OF_MEMORY = re.compile(r"GiB of memory|MemoryError|lack of memory")


@dataclass(frozen=True)
class Resources:
    """Where jobs run, how many at a time, and for how many seconds each."""

    backend: Backend
    n_jobs: int
    timeout: float | None


def run_jobs(
    jobs_by_store: Mapping[Store, Sequence[DescribedJob]],
    domains: Mapping[str, Domain],
    resources: Resources,
) -> dict[Store, list[Record]]:
    """The record of every job, in order. `domains` holds the data by checksum."""
    records: dict[Store, dict[str, Record]] = {}
    pending: dict[str, DescribedJob] = {}
    waiting: dict[str, list[Store]] = {}
    for store, jobs in jobs_by_store.items():
        found = {job.key: _reusable(store, job) for job in jobs}
        records[store] = {key: record for key, record in found.items() if record}
        records[store] = store.mark_reused(records[store])
        for job in jobs:
            if job.key not in records[store]:
                pending[job.key] = job
                waiting.setdefault(job.key, []).append(store)
    n_stored, n_missing = sum(map(len, records.values())), sum(map(len, waiting.values()))
    log.info("%d jobs: %d stored, %d to run", n_stored + n_missing, n_stored, len(pending))

    if pending:
        with progress("jobs", len(pending)) as advance:
            for record in _compute(pending, waiting, domains, resources):
                for store in waiting[record.key]:
                    records[store][record.key] = store.put(record)
                if not record.ok:
                    where = f"{record.method}, {record.dataset} {record.task}"
                    log.error("%s: %s", where, record.status)
                advance(1)
    return {s: [records[s][job.key] for job in jobs] for s, jobs in jobs_by_store.items()}


def _reusable(store: Store, job: DescribedJob) -> Record | None:
    valid = (r for r in store.records_of(job.key) if r.ok and are_unchanged(r.imported))
    return next(valid, None)


def _compute(
    jobs: Mapping[str, DescribedJob],
    stores: Mapping[str, Sequence[Store]],
    domains: Mapping[str, Domain],
    resources: Resources,
) -> Iterator[Record]:
    needed = {key: domains[key] for job in jobs.values() for key in job.domain_checksums}
    imported_by_search: dict[str, dict[str, str]] = {}
    own_versions = library_versions()  # encoders and readers run in this process

    def order(job: DescribedJob) -> Order:
        search = stores[job.key][0].get_search(job.fits_key) if job.search else None
        candidates = None
        if search and are_unchanged(search.imported):
            candidates, imported_by_search[job.key] = search
        provider = _provider(job)
        files = tuple(plugins.files.values()) if provider else ()
        return Order(job, provider, files, candidates, resources.timeout)

    with resources.backend.executor(resources.n_jobs, len(jobs), needed) as execute_all:
        for wave in _waves(list(jobs.values())):
            is_crowded = len(wave) > 1 and resources.n_jobs != 1
            execute = partial(_alone_if_need_be, execute_all) if is_crowded else execute_all
            for key, (outcome, candidates) in execute(map(order, wave)):
                imported = {**outcome.imported, **plugin_libraries(jobs[key].method)}
                if candidates:
                    search = FittedSearch(candidates, imported)
                    stores[key][0].put_search(jobs[key].fits_key, search)
                outcome = replace(
                    outcome,
                    imported=imported_by_search.get(key, {}) | imported,
                    versions=own_versions | outcome.versions,
                )
                yield Record(**vars(jobs[key]), **vars(outcome))


def _alone_if_need_be(
    execute_all: Executor, orders: Iterable[Order]
) -> Iterator[tuple[str, Execution]]:
    """Carry out the orders. One that lacked memory beside the others is then tried on its own."""
    given: dict[str, Order] = {}
    crowded_out = []
    for key, execution in execute_all(given.setdefault(order.job.key, order) for order in orders):
        if _LACK_OF_MEMORY.search(execution.outcome.status):
            crowded_out.append(given[key])
        else:
            yield key, execution
        del given[key]
    for order in crowded_out:
        yield from execute_all([order])


def _provider(job: DescribedJob) -> str | None:
    return plugins.provider_of(method_info(job.method))


def _waves(jobs: Sequence[DescribedJob]) -> list[list[DescribedJob]]:
    """Split the jobs into groups that run one after the other.

    A search that several jobs share is fitted by one of them, and the others come in the next
    group.
    """

    def neighbourhood(job: DescribedJob) -> tuple[object, ...]:
        # A worker serves one plugin, and can share work between jobs on the same domains.
        return _provider(job) or "", job.dataset, sorted(job.checksums), job.sources

    leaders: dict[str, DescribedJob] = {}
    followers = []
    for job in sorted(jobs, key=neighbourhood):
        if leaders.setdefault(job.fits_key if job.search else job.key, job) is not job:
            followers.append(job)
    return [wave for wave in (list(leaders.values()), followers) if wave]
