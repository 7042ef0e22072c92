"""Running a step of a job in a process of its own.

So it takes no turns from scoring, a file that exhausts the memory does not stop the server, and
cancelling need not wait for a fit to end.
"""

import asyncio
import multiprocessing
import os
import signal
import tempfile
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from typing import NamedTuple

from strokerisk.web.guard import log_fault
from strokerisk.web.steps import Ending, Step, Task, ending_of

CONTEXT = multiprocessing.get_context("spawn")
"""The server has threads, so it must not fork."""
_SLOW_IMPORTS = (
    *(f"strokerisk.results.{name}" for name in ("check", "train", "validate", "monitor")),
    *(f"strokerisk.report.{name}" for name in ("drawing", "html")),
)


class Stage(NamedTuple):
    name: str
    done: int = 0
    total: int = 0


class Worker:
    """A process for one step. It imports the libraries at once, and then waits for the step."""

    def __init__(self) -> None:
        self._pipe, theirs = CONTEXT.Pipe()
        self._process = CONTEXT.Process(target=_work, args=(theirs,), daemon=True)
        with theirs:
            self._process.start()

    async def run(self, step: Step, task: Task, show: Callable[[Stage], None]) -> Ending:
        await self._message()  # that it is ready, since until then a long task would block
        self._pipe.send((step, task))
        while isinstance(message := await self._message(), Stage):
            show(message)
        return message

    async def _message(self) -> Stage | Ending:
        while not self._pipe.poll():
            await asyncio.sleep(0.02)
        message: Stage | Ending = self._pipe.recv()
        return message

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


class Workers:
    """One worker is started ahead, since its imports take longer than most steps do."""

    def __init__(self) -> None:
        self._spare: Worker | None = Worker()

    async def run(self, step: Step, task: Task, show: Callable[[Stage], None]) -> Ending:
        """How the step ended. Cancelling this ends its process at once."""
        worker, self._spare = self._spare, None
        try:
            worker = worker or Worker()
            return await worker.run(step, task, show)
        except EOFError, OSError:
            return Ending(stops=["The work was stopped by the system, perhaps for lack of memory."])
        finally:
            if worker:
                worker.end()
            with suppress(OSError):  # the next step then tries again, and reports it
                self._spare = self._spare or Worker()

    def end(self) -> None:
        if self._spare:
            self._spare.end()


def _work(server: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this
    for name in _SLOW_IMPORTS:
        import_module(name)
    try:
        server.send(Stage("Starting"))
        step, task = server.recv()
    except EOFError, OSError:  # the server has gone
        return
    tempfile.tempdir = str(task.upload.parent)  # a library's drafts then go with the upload
    os.chdir(task.upload.parent)  # and a bare name in a plan is no file of the server's
    try:
        server.send(ending_of(step, task, lambda *stage: server.send(Stage(*stage))))
    except MemoryError:
        server.send(Ending(stops=["The server has too little memory for this table."]))
    except Exception as error:  # noqa: BLE001
        server.send(Ending(stops=[log_fault(error)]))
