"""A second process that loads matplotlib while a command reads and fits, then takes jobs from it.

For a few thousand rows, loading matplotlib takes as long as the fits do. The library starts no
process: only a command does, and only where there is a second core.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib import import_module

_waiting: ContextVar[subprocess.Popen[bytes] | None] = ContextVar("standby", default=None)
_may_fork = ContextVar("may_fork", default=False)


@contextmanager
def standing_by(*modules: str) -> Iterator[None]:
    """Within this, jobs go to a second process, which has imported `modules`."""
    if (os.cpu_count() or 1) < 2:
        yield
        return
    process = subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()", *modules],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
    )
    token = _waiting.set(process)
    try:
        yield
    finally:
        _waiting.reset(token)
        with suppress(OSError), process:  # this closes its pipes
            process.kill()


def started[Done](job: Callable[[], Done]) -> Callable[[], Done]:
    """Begin a job in the second process if that is free. Calling what this returns finishes it.

    If that process fails, the job runs here, where its error can be seen.
    """
    process = _waiting.get()
    if process is None:
        return job
    _waiting.set(None)
    assert process.stdin and process.stdout
    answer = process.stdout
    with suppress(OSError):
        pickle.dump(job, process.stdin)
        process.stdin.flush()

    def finish() -> Done:
        try:
            done: Done = pickle.load(answer)
        except EOFError, pickle.UnpicklingError:
            return job()
        _waiting.set(process)
        return done

    return finish


def shared_map[Item, Done](work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
    """`work` for each item. In the second process, a fork of it does the later half, on the core
    that the waiting command has left free. A user's own process is never forked."""
    if not _may_fork.get() or len(items) < 2:
        return [work(item) for item in items]
    half = (len(items) + 1) // 2
    reading, writing = os.pipe()
    if os.fork() == 0:
        try:
            os.close(reading)
            with os.fdopen(writing, "wb") as stream:
                pickle.dump([work(item) for item in items[half:]], stream)
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading, "rb") as stream:
        return [*map(work, items[:half]), *pickle.load(stream)]


def serve() -> None:
    """The second process: get ready, then do each job that comes through the pipe."""
    gc.disable()
    answer, sys.stdout = sys.stdout.buffer, sys.stderr  # nothing else may write to the pipe
    from strokerisk.report.files import warm_up

    for module in sys.argv[1:]:
        import_module(module)
    warm_up()
    _may_fork.set(sys.platform == "linux")
    gc.freeze()
    gc.enable()
    while True:  # until the command ends this process, or closes the pipe
        job = pickle.load(sys.stdin.buffer)
        pickle.dump(job(), answer)
        answer.flush()
