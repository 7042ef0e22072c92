"""The commands. Exit status: 0 done; 2 the input or the options are wrong; 1 our fault."""

import atexit
import gc
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from strokerisk import __version__, api
from strokerisk.cli.options import SingleOptionsCommand, as_flag, with_options
from strokerisk.cli.showing import printable, run_and_save, say, unused, use_utf8_in_files
from strokerisk.errors import InputError, OutputError, worded
from strokerisk.files import MODEL_FILE, refuse_overwriting
from strokerisk.options import options_for


class Commands(click.Group):
    command_class = SingleOptionsCommand

    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of the work, and not of the alphabet."""
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except KeyboardInterrupt:  # the drafts are gone, so do not wait for fits under way
            sys.stdout.flush()
            os._exit(130)


_FILE = "FILE is a table with one row a patient."
_MODEL = "MODEL is a model file, or the name of a published equation."
takes_file = click.argument("file", type=Path)
takes_model = click.argument("model")
takes_folder = click.option(
    "--out",
    type=Path,
    metavar="DIR",
    help="Where to write. Default: a new folder named after FILE.",
)


@click.group(cls=Commands)
@click.version_option(__version__, message="strokerisk %(version)s", help="Show it.")
def app() -> None:
    """From a table of patients to a calibrated risk model, a validation report and a web form."""


@app.command
@takes_folder
def demo(out: Path | None) -> None:
    """Train on the NHANES extract that comes with strokerisk."""
    from strokerisk.demo import ABOUT, train_demo

    say(ABOUT)
    run_and_save("train", train_demo, out, "demo")


@app.command(epilog=_FILE)
@takes_file
@takes_folder
@with_options
def check(file: Path, out: Path | None, **options: Any) -> None:
    """Audit a table and plot it, without fitting anything."""
    run_and_save(
        "check", lambda progress: api.check(file, progress=progress, **options), out, file.stem
    )


@app.command(epilog=_FILE)
@takes_file
@takes_folder
@with_options
def train(file: Path, out: Path | None, **options: Any) -> None:
    """Fit, calibrate and validate a model, and write its report."""
    run_and_save(
        "train", lambda progress: api.train(file, progress=progress, **options), out, file.stem
    )


@app.command(epilog=_FILE)
@takes_file
@takes_folder
@with_options
def compare(file: Path, out: Path | None, **options: Any) -> None:
    """Validate several models and resamplers on the same folds."""
    run_and_save(
        "compare", lambda progress: api.compare(file, progress=progress, **options), out, file.stem
    )


@app.command(epilog=f"{_MODEL} {_FILE}")
@takes_model
@takes_file
@click.option("--out", type=Path, metavar="FILE", help="A .csv, .xlsx or .parquet file to write.")
@with_options
def predict(model: str, file: Path, out: Path | None, **options: Any) -> None:
    """Add each patient's risk to a table."""
    from strokerisk.workflows.predict import predict_file

    chosen = options_for("predict", options)
    loaded = api.load(model).at_horizon(chosen.cohort.horizon)
    target = out or unused(f"{file.stem}-scored", ".csv")
    refuse_overwriting(target, Path(model))
    for line in predict_file(loaded, file, target, chosen, as_flag).lines(loaded):
        say(line)
    say(f"Saved in {target}")


@app.command(epilog=f"{_MODEL} FILE is the new cohort.")
@click.argument("inputs", metavar="[MODEL] FILE", nargs=-1, required=True)
@takes_folder
@with_options
def validate(inputs: tuple[str, ...], out: Path | None, **options: Any) -> None:
    """Test a model, an equation or a column of risks on another cohort."""
    if len(inputs) > 2:
        raise InputError("validate takes MODEL FILE, or FILE with --risk-column.")
    model, file = inputs[0] if len(inputs) == 2 else None, Path(inputs[-1])
    if model and out and options["recalibrate"]:
        refuse_overwriting(out / MODEL_FILE, Path(model))
    run_and_save(
        "validate",
        lambda shown: api.validate(file, model, progress=shown, **options),
        out,
        file.stem,
    )


@app.command(epilog=_MODEL)
@takes_model
@click.option(
    "--out",
    type=Path,
    required=True,
    metavar="FILE",
    help="A .html, .xlsx, .sql or .json file to write.",
)
@click.option(
    "--dialect", metavar="NAME", help="For .sql: sqlite (default), duckdb, postgresql, spark."
)
@click.option("--table", metavar="NAME", help="For .sql: the table to score. Default: patients.")
def export(model: str, out: Path, dialect: str | None, table: str | None) -> None:
    """Write a model as a calculator page, a workbook, SQL or JSON, which need no Python."""
    say(f"Saved in {api.export(model, out, dialect=dialect, table=table)}")


@app.command(epilog=f"{_MODEL} {_FILE}")
@takes_model
@takes_file
@takes_folder
@with_options
def monitor(model: str, file: Path, out: Path | None, **options: Any) -> None:
    """Look for changes in the patients whom a model scores, and in its calibration."""
    run_and_save(
        "monitor", lambda shown: api.monitor(file, model, progress=shown, **options), out, file.stem
    )


@app.command(epilog=f"`strokerisk list` names each STUDY. {_FILE}")
@click.argument("study")
@takes_file
@takes_folder
@with_options
def reproduce(study: str, file: Path, out: Path | None, **options: Any) -> None:
    """Run a paper as published and without the leak, side by side."""
    run_and_save(
        "reproduce", lambda shown: api.reproduce(study, file, progress=shown, **options), out, study
    )


@app.command(epilog=_MODEL, context_settings={"show_default": True})
@click.argument("models", metavar="[MODEL ...]", nargs=-1)
@click.option("--port", type=click.IntRange(0, 65535), default=8000, metavar="N")
@click.option(
    "--host", default="127.0.0.1", metavar="ADDRESS", help="Any but loopback needs a token."
)
@click.option(
    "--token",
    envvar="STROKERISK_TOKEN",
    show_envvar=True,
    help="The secret that every request must carry.",
)
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name by which users reach the app."
)
@click.option(
    "--folder",
    type=Path,
    envvar="STROKERISK_FOLDER",
    show_envvar=True,
    metavar="DIR",
    help="Where the app keeps its models and reports. Default: ~/strokerisk-models.",
)
def serve(
    models: tuple[str, ...],
    port: int,
    host: str,
    token: str | None,
    allow_host: tuple[str, ...],
    folder: Path | None,
) -> None:
    """Start the web app. By default it offers the equations and the demo model."""
    from strokerisk.web.server import serve

    serve(models, host, port, token, allow_host, folder)


@app.command("list")
def list_catalogues() -> None:
    """Show the learners, ensembles, resamplers, selectors, equations and studies."""
    from strokerisk.equations.catalogue import EQUATIONS
    from strokerisk.learning.catalogue import ENSEMBLES, LEARNERS, RESAMPLERS, SELECTORS
    from strokerisk.studies.catalogue import STUDIES

    catalogues: dict[str, dict[str, Any]] = {
        "Learners (--model, --members, --meta)": LEARNERS,
        "Ensembles (--model)": ENSEMBLES,
        "Resamplers (--resample)": RESAMPLERS,
        "Selectors (--select)": SELECTORS,
        "Equations (wherever a model file goes)": EQUATIONS,
        "Studies (reproduce)": STUDIES,
    }
    for title, entries in catalogues.items():
        print(title, *(f"  {name:28} {e.description}" for name, e in entries.items()), "", sep="\n")


def _fail(message: str) -> NoReturn:
    print(f"strokerisk: {printable(message)}", file=sys.stderr)
    sys.exit(2)


def run() -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that drafts are removed
    # Searching the libraries' objects for garbage, as they load and at exit, would slow every run.
    gc.set_threshold(400_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and we use our own
    use_utf8_in_files()
    try:
        app(prog_name="strokerisk")
    except OutputError as error:
        _fail(f"{worded(error.message, as_flag)} See --out.")
    except InputError as error:
        _fail(worded(error.message, as_flag))
    except MemoryError:
        _fail(
            "There is not enough memory for this run. Close other programs, or use fewer rows or "
            "--predictors. Where the command takes it, --jobs 1 needs the least."
        )
