"""Each job through the library, the command and the web app: python benchmarks/interfaces.py [ROWS]

It prints a Markdown table of seconds, by default for 2,000 and 200,000 simulated patients. The
library's time includes saving, the command's its imports, and the web app's the upload and the
audit that comes before a run. Between those two steps it leaves a pause, as a user does, which is
not counted. The server is one that this starts on loopback.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
import numpy as np
from cohorts import simulated
from raw_export import simulate as raw_export
from run import OURS, show

import strokerisk
from strokerisk.cli.options import as_flag
from strokerisk.errors import Option

PLAIN = {"outcome": "outcome", "predictors": ",".join(f"x{at}" for at in range(10))}
FOLLOWED = PLAIN | {"time": "years", "horizon": 5, "competing": "died"}
DATED = {"start": "Visit", "end": "Last contact", "event_date": "Stroke date"}
JOBS = {
    "`check`": ("check", "a.csv", PLAIN),
    "`train`": ("train", "a.csv", PLAIN),
    "`--where`": ("train", "a.csv", PLAIN | {"where": "x0 > 30"}),
    "`--weights`": ("train", "a.csv", PLAIN | {"weights": "stands_for"}),
    "`--prevalence`": ("train", "a.csv", PLAIN | {"prevalence": 0.05}),
    "`--centre`, 40 centres": ("train", "a.csv", PLAIN | {"centre": "site"}),
    "`--added`": ("train", "a.csv", PLAIN | {"added": "x1"}),
    "`--against`": ("train", "a.csv", PLAIN | {"against": "other_risk"}),
    "`--model points`": ("train", "a.csv", PLAIN | {"model": "points"}),
    "`--manuscript`": ("train", "a.csv", PLAIN | {"manuscript": True}),
    "follow-up, with deaths": ("train", "a.csv", FOLLOWED),
    "`--model cox`": ("train", "a.csv", FOLLOWED | {"model": "cox"}),
    "a raw export with dates": ("train", "raw.csv", DATED | {"horizon": 5, "time_unit": "years"}),
    "`validate`": ("validate", "b.csv", {}),
    "`monitor`": ("monitor", "b.csv", {"order_by": "month"}),
    "`predict`": ("predict", "b.csv", {}),
    "`predict --explain`": ("predict", "b.csv", {"explain": True}),
    "`predict --horizon`": ("predict", "b.csv", {"horizon": 2}),
    **{f"`export` to {suffix}": ("export", suffix, {}) for suffix in (".html", ".xlsx", ".sql")},
}
PAUSE_SECONDS = 2
PAGES = {"check": "/train", "predict": "/score"}


def write_inputs(rows: int) -> None:
    for seed, name in enumerate(("a.csv", "b.csv")):
        table, random = simulated(rows, 10, seed), np.random.default_rng(10 + seed)
        table.assign(
            years=random.uniform(0.1, 10, rows).round(2),
            died=(random.random(rows) < 0.1).astype(int),
            stands_for=random.uniform(0.5, 2, rows).round(2),
            site=[f"S{site}" for site in random.integers(0, 40, rows)],
            month=random.integers(1, 13, rows),
            other_risk=random.uniform(0.05, 0.4, rows).round(3),
        ).to_csv(name, index=False)
    raw_export(rows)[0].to_csv("raw.csv", index=False)
    strokerisk.train("a.csv", **PLAIN).model.save("plain.strokerisk")
    strokerisk.train("a.csv", **FOLLOWED).model.save("followed.strokerisk")


def model_for(options: dict) -> str:
    return "followed" if "horizon" in options else "plain"


def in_the_library(command: str, table: str, options: dict) -> None:
    model, out = f"{model_for(options)}.strokerisk", tempfile.mkdtemp(dir=".")
    if command == "export":
        strokerisk.export(model, f"{out}/model{table}")
    elif command == "predict":
        strokerisk.load(model).predict(table, **options)
    elif command in ("check", "train"):
        getattr(strokerisk, command)(table, **options).save(out)
    else:
        getattr(strokerisk, command)(table, model, **options).save(out)


def as_a_command(command: str, table: str, options: dict) -> None:
    arguments = [] if command in ("check", "train") else [f"{model_for(options)}.strokerisk"]
    arguments += ["--out", f"model{table}"] if command == "export" else [table]
    flags = shlex.split(" ".join(as_flag(Option(*each)) for each in options.items()))
    subprocess.run([*OURS, command, *arguments, *flags], check=True, stdout=subprocess.DEVNULL)


def on_the_web(client: httpx2.Client, command: str, table: str, options: dict) -> float:
    """The seconds that the user waits."""
    name = model_for(options)
    if command == "export":
        return seconds(lambda: client.get(f"/models/{name}/export{table}").raise_for_status())
    fields = {key: str(value) for key, value in options.items()}
    header = Path(table).read_text().partition("\n")[0].split(",")
    if "predictors" in options:
        fields |= {"selection": "ticked", "column": header, "use": options["predictors"].split(",")}
    page = PAGES.get(command, f"/{command}")
    files = {"file": (table, Path(table).read_bytes())}
    job, waited = step(client, page, data=fields | {"name": name}, files=files)
    if command in ("check", "predict"):
        return waited
    waited += step(client, job, data=fields | {"do": "run"})[1]
    if not client.get(job).is_redirect:
        sys.exit(f"The web app did not finish {command} with {options}.")
    return waited


def step(client: httpx2.Client, page: str, **form) -> tuple[str, float]:
    """The job's address, and the seconds until the step has ended."""
    start = time.perf_counter()
    job = client.post(page, **form).headers["location"].partition("#")[0]
    while client.get(f"{job}/stage").json() is not None:
        time.sleep(0.05)
    waited = time.perf_counter() - start
    time.sleep(PAUSE_SECONDS)
    return job, waited


@contextmanager
def server() -> Iterator[httpx2.Client]:
    models = ("plain.strokerisk", "followed.strokerisk")
    command = [*OURS, "serve", *models, "--port", "0", "--folder", tempfile.mkdtemp(dir=".")]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stdout if line.startswith("Serving on"))
            address = re.search(r"http://\S+", line)[0]
            with httpx2.Client(base_url=address, timeout=600, trust_env=False) as client:
                yield client
        finally:
            process.terminate()


def seconds(work, *arguments) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def main() -> None:
    sizes = [int(size) for size in sys.argv[1:]] or [2000, 200_000]
    found = {label: [] for label in JOBS}
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for rows in sizes:
            write_inputs(rows)
            in_the_library(*JOBS["`check`"])  # so that no job pays for the imports
            with server() as client:
                for label, job in JOBS.items():
                    found[label] += [seconds(in_the_library, *job), seconds(as_a_command, *job)]
                    found[label].append(on_the_web(client, *job))
                    print(rows, label, found[label][-3:], file=sys.stderr)
    header = [each for rows in sizes for each in (f"{rows:,} rows: library", "command", "web app")]
    show(["seconds", *header], ([label, *times] for label, times in found.items()))


if __name__ == "__main__":
    main()
