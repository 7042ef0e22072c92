"""What the commands show: progress on a terminal, and a few plain lines at the end."""

import io
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from strokerisk.cli.options import as_flag
from strokerisk.errors import worded
from strokerisk.progress import Progress

if TYPE_CHECKING:
    from strokerisk.results.base import Result


def use_utf8_in_files() -> None:
    """Windows writes redirected output in a code page that lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")


def say(text: str) -> None:
    """Print text that may hold a user's words, which must not steer the terminal."""
    for line in printable(worded(text, as_flag)).splitlines():
        print(textwrap.fill(line, 100) if sys.stdout.isatty() else line)


def printable(text: str) -> str:
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)


@contextmanager
def shown_progress() -> Iterator[Progress]:
    """A bar on a terminal. In a log, a line for each stage."""
    if not sys.stdout.isatty():
        seen = set()

        def log(stage: str, done: int, total: int) -> None:
            if stage not in seen:
                seen.add(stage)
                print(f"{stage}...", flush=True)

        yield log
        return
    from rich import progress as bars

    label = bars.TextColumn("{task.description}", markup=False)
    columns = (label, bars.BarColumn(), bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    with bars.Progress(*columns, transient=True) as bar:
        task = bar.add_task("Starting")
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total
        )


def unused(stem: str, suffix: str = "") -> Path:
    """A path in the working folder that nothing has yet."""
    path, number = Path(f"{stem}{suffix}"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}{suffix}")
    return path


def run_and_save(
    command: str, work: Callable[[Progress], Result], out: Path | None, name: str
) -> Result:
    """`name` is the stem of the default folder."""
    from strokerisk.report.standby import standing_by

    further = ["strokerisk.analysis.ratios"] if command == "train" else []
    report = standing_by(f"strokerisk.report.{command}", as_flag.__module__, *further)
    with report, shown_progress() as progress:
        from strokerisk.results.folder import refuse_other_results

        if out:
            refuse_other_results(out, command)  # before the work, which may be long
        result = work(progress)
        folder = out or unused(f"{name}-results")
        written = result.save(folder, as_flag)
    print()
    say(result.verdict)
    names = dict.fromkeys(path.relative_to(folder).parts[0] for path in written)
    say(f"Saved in {folder}: {', '.join(names)}")
    return result
