"""Uploads, and the work on them. Both lie in a private temporary folder."""

import asyncio
import itertools
import re
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException

from strokerisk.errors import InputError
from strokerisk.files import MODEL_FILE
from strokerisk.web.kept import Kept
from strokerisk.web.processes import Stage, Workers
from strokerisk.web.registry import Offer, Registry
from strokerisk.web.steps import Done, Ending, Step, Task

MOST_JOBS = 32
MOST_RUNNING = 2
IDLE_SECONDS = 1800.0
"""A job that is not running is removed once its page has not been open for this long."""
_WHICH_TABLE = ("sheet", "encoding")


@dataclass
class Job:
    number: int
    """Names the job in the list that all users see."""
    folder: Path
    """Its random name is the job's address."""
    command: str
    browser: str
    """The cookie of the browser that started it."""
    offer: Offer | None = None
    """The model that scores, or is validated or monitored."""
    name: str = ""
    """Of the uploaded file."""
    choices: dict[str, Any] = field(default_factory=dict)
    """The options of the command, as far as the user has given them."""
    checked: dict[str, Any] = field(default_factory=dict)
    """The choices to which `ending` belongs."""
    plan_problem: str = ""
    """Why the plan that was last uploaded could not be read."""
    ending: Ending = field(default_factory=Ending)
    stage: Stage | None = None
    """Set while a step runs."""
    kept: str | None = None
    """The name under which the results are kept."""
    seen: float = field(default_factory=time.monotonic)
    running: asyncio.Task[None] | None = None

    @property
    def url(self) -> str:
        return f"/jobs/{self.folder.name}"

    @property
    def upload(self) -> Path:
        return self.folder / "upload" / self.name

    @property
    def results(self) -> Path:
        return self.folder / "results"

    def reads_another_table(self) -> bool:
        """Whether the choices now name another sheet, say, than the one whose columns are shown."""
        changed = (self.choices.get(name) != self.checked.get(name) for name in _WHICH_TABLE)
        return bool(self.ending.overview) and any(changed)

    def receive(self, file: UploadFile) -> None:
        self.name = re.sub(r"[^\w .()-]", "_", file.filename or "")[-60:].strip(". ") or "table"
        self.upload.parent.mkdir(parents=True)
        with self.upload.open("wb") as stream:
            shutil.copyfileobj(file.file, stream)
        if self.offer:
            self.offer.model.save(self.folder / MODEL_FILE)


class Jobs:
    def __init__(self, folder: Path, registry: Registry) -> None:
        self._folder, self._registry = folder, registry
        self._jobs: dict[str, Job] = {}
        self._numbers = itertools.count(1)
        self._turns = asyncio.Semaphore(MOST_RUNNING)
        self._workers = Workers()

    def __iter__(self) -> Iterator[Job]:
        """The open jobs, the latest first. One whose results are kept only leads to them."""
        return iter([job for job in reversed(self._jobs.values()) if not job.kept])

    def new(self, command: str, browser: str) -> Job:
        if len(list(self)) >= MOST_JOBS:
            raise HTTPException(429, f"{MOST_JOBS} jobs are open. Remove one under “Your work”.")
        key = secrets.token_hex(16)
        job = Job(next(self._numbers), self._folder / key, command, browser)
        job.stage = Stage("Uploading")
        self._jobs[key] = job
        return job

    def find(self, key: str) -> Job:
        if key not in self._jobs:
            raise HTTPException(
                404, "This job and its upload are gone. “Your work” lists what was kept."
            )
        self._jobs[key].seen = time.monotonic()
        return self._jobs[key]

    def numbered(self, number: int) -> Job | None:
        return next((job for job in self._jobs.values() if job.number == number), None)

    def start(self, job: Job, step: Step) -> None:
        job.stage = Stage("Waiting for other jobs to end")
        job.running = asyncio.create_task(self._run(job, step))

    async def cancel(self, job: Job) -> None:
        """End the step that runs. The upload and the choices stay."""
        if job.running and job.running.cancel():
            await asyncio.wait([job.running])
            job.stage, job.seen = None, time.monotonic()

    async def remove(self, job: Job) -> None:
        self._jobs.pop(job.folder.name, None)
        await self.cancel(job)
        shutil.rmtree(job.folder, ignore_errors=True)

    async def sweep(self) -> None:
        """Remove abandoned jobs until cancelled, and then all of them."""
        try:
            while True:
                await asyncio.sleep(min(IDLE_SECONDS, 1))
                for job in list(self._jobs.values()):
                    if not job.stage and time.monotonic() - job.seen > IDLE_SECONDS:
                        await self.remove(job)
        finally:
            await asyncio.gather(*map(self.remove, list(self._jobs.values())))
            self._workers.end()

    async def _run(self, job: Job, step: Step) -> None:
        def show(stage: Stage) -> None:
            job.stage = stage

        shutil.rmtree(job.results, ignore_errors=True)
        job.ending = replace(job.ending, done=None)
        task = Task(job.command, job.choices, job.upload, job.folder / MODEL_FILE, job.results)
        async with self._turns:
            show(Stage("Starting"))
            ending = await self._workers.run(step, task, show)
        if not ending.inferred and not ending.is_another_table:
            ending.inferred = job.ending.inferred  # derived columns keep their rows on the page
        job.ending, job.checked = ending, job.choices
        if job.ending.done and job.command != "predict":
            try:
                job.kept = self._registry.keep(_record(job, job.ending.done), job.results)
            except InputError as error:
                job.ending = replace(job.ending, done=None, stops=[error.message])
        if job.kept:
            shutil.rmtree(job.folder, ignore_errors=True)
        elif job.ending.done and job.ending.done.final:
            shutil.rmtree(job.upload.parent, ignore_errors=True)
        job.stage, job.seen = None, time.monotonic()


def _record(job: Job, done: Done) -> Kept:
    own_title = job.choices.get("title") or job.upload.stem
    return Kept(
        title=f"{job.offer.title} on {job.upload.stem}" if job.offer else own_title,
        command=job.command,
        source=job.name,
        made=datetime.now().astimezone(),
        verdict=done.lines,
        files=done.files,
        of_model=job.offer.name if job.offer else None,
    )


@asynccontextmanager
async def open_jobs(registry: Registry) -> AsyncIterator[Jobs]:
    with TemporaryDirectory(prefix="strokerisk-") as folder:
        jobs = Jobs(Path(folder), registry)
        sweeping = asyncio.create_task(jobs.sweep())
        try:
            yield jobs
        finally:
            sweeping.cancel()
            await asyncio.wait([sweeping])
