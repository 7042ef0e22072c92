"""Running fits side by side: on threads, or on a Dask cluster."""

import os
import pickle
import sys
import threading
import warnings
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import lru_cache, partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from threadpoolctl import ThreadpoolController

from strokerisk.errors import InputError, Option

_FEW_CELLS = 500_000
_turn = threading.Lock()


def cores() -> int:
    return min(len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1, 16)


def one_thread() -> Any:
    """Keep the loaded libraries to one thread each, so that sums come out the same anywhere.

    It acts at once. As a context manager it also puts the limits back.
    """
    return _libraries(len(sys.modules)).limit(limits=1)


@lru_cache(maxsize=1)
def _libraries(modules_imported: int) -> Any:
    return ThreadpoolController()


def taking_turns(cells: int) -> AbstractContextManager[object]:
    """For work in NumPy. On a small table its steps are so short that threads would spend their
    time handing over Python's lock, so one works while the others grow trees or wait."""
    return _turn if cells < _FEW_CELLS else nullcontext()


def run_tasks[Shared, Task, Done](
    work: Callable[[Shared, Task], Done],
    shared: Shared,
    tasks: Sequence[Task],
    jobs: int | None,
    scheduler: str | None = None,
) -> Generator[Done]:
    """`work(shared, task)` for each task, in order. Closing it drops the tasks not yet begun."""
    if scheduler:
        yield from _on_cluster(work, shared, tasks, scheduler)
        return
    pool = ThreadPoolExecutor(jobs or cores())
    try:
        # scikit-learn resets the warning filters on each thread, so only recording keeps it quiet.
        with one_thread(), warnings.catch_warnings(record=True):
            yield from pool.map(partial(work, shared), tasks)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _on_cluster[Shared, Task, Done](
    work: Callable[[Shared, Task], Done], shared: Shared, tasks: Sequence[Task], address: str
) -> Generator[Done]:
    if not find_spec("distributed"):
        raise InputError(
            Option("scheduler"),
            ' needs Dask. In strokerisk\'s source folder, run: pip install ".[cluster]"',
        )
    distributed = import_module("distributed")
    try:
        client = distributed.Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address}. Start one, or leave out ",
            Option("scheduler"),
            ".",
        ) from error
    with client:
        try:
            client.wait_for_workers(1, timeout=60)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {address} has no worker. Start one.") from error
        with warnings.catch_warnings(action="ignore"):  # of the size of the rows
            # A task, not scattered data: the scheduler can then replace what a lost worker held.
            rows = client.submit(pickle.loads, pickle.dumps(shared), pure=False)
        futures = [client.submit(partial(_do, work, task), rows, pure=False) for task in tasks]
        yield from (future.result() for future in futures)


def _do[Shared, Task, Done](
    work: Callable[[Shared, Task], Done], task: Task, shared: Shared
) -> Done:
    return work(shared, task)
