"""Where joblib schedules the jobs: on this machine, or on a dask cluster."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Literal

from joblib import effective_n_jobs, parallel_config

from da_bench.data.dataset import Domain
from da_bench.errors import InputError, one_line
from da_bench.experiment.isolation import end_run

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Backend:
    """A node of the group `backend`."""

    name: Literal["local", "dask"] = "local"
    address: str | None = None


@contextmanager
def scheduling(
    backend: Backend, n_jobs: int, n_pending: int, domains: Sequence[Domain], run: str
) -> Iterator[None]:
    """Configure joblib, and stop the run's workers at the end, however it comes."""
    slots = min(effective_n_jobs(n_jobs), n_pending)
    with ExitStack() as stack:
        if backend.name == "dask":
            stack.enter_context(_dask(backend.address, slots, domains, run))
        else:
            stack.callback(end_run, run)
            stack.enter_context(parallel_config("threading", n_jobs=slots))
        yield


@contextmanager
def _dask(address: str | None, slots: int, domains: Sequence[Domain], run: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError('backend=dask needs dask: pip install "dask[distributed]"') from None
    local = {"n_workers": slots, "threads_per_worker": 1, "dashboard_address": None}
    try:
        client = Client(address, timeout=10) if address else Client(host="127.0.0.1", **local)
    except (OSError, ValueError) as error:
        raise InputError(f"no dask scheduler answers at {address}: {one_line(error)}") from None
    with client:
        if not client.nthreads():
            log.warning("waiting for a worker to join the scheduler at %s", address)
            client.wait_for_workers(1)
        try:
            # Scattered once, the domains are replaced by references in every job.
            with parallel_config("dask", client=client, scatter=list(domains), n_jobs=-1):
                yield
        finally:
            with suppress(OSError):
                client.run(end_run, run, on_error="ignore")
