"""Accuracy with follow-up, beside the peers: python benchmarks/follow_up.py --peers PYTHON

Each cohort is cut to the patients whose outcome at the horizon is known. Each then leaves at a time
drawn evenly from 0.1 to 1.25 horizons. The tools train on what is left, and their out-of-fold risks
are scored by log loss against what really happened. Censoring weights would reward a model that
learns who was followed for long. The peers are slow, so their risks are kept in a cache.
"""

import argparse
import hashlib
import json
import os
import subprocess
import time
from pathlib import Path

import numpy as np
import pandas as pd
from cohorts import SHARED
from run import show
from sklearn.metrics import log_loss

import strokerisk

PEERS = ("ridge Cox", "survival forest", "SurvivalBoost")
SCRIPT = Path(__file__).with_name("follow_up_peers.py")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "strokerisk-benchmarks"
MOST_PATIENTS = 3000
SURVSET = {
    # name: the horizon, and the columns that repeat another or were recorded later
    "whas500": (365, []),
    "GBSG2": (730, []),
    "colon": (1825, []),
    "rott2": (60, []),
    "flchain": (2500, ["fac_chapter", "fac_sample_yr"]),
    "cost": (1825, []),
    "TRACE": (5, []),
    "prostate": (48, []),
    "nwtco": (730, ["fac_in_subcohort", "num_stage"]),
    "LeukSurv": (365, []),
}
# From here on SurvivalBoost is left out: it takes minutes for each, and is never the best above.
ALSO_SEEN = {
    "zinc": (4000, []),
    "phpl04K8a": (4, []),
    "Dialysis": (12, []),
    "rhc": (90, ["num_surv2md1"]),
    "rdata": (2500, []),
    "prostateSurvival": (60, []),
    "ova": (730, ["fac_karn", "fac_diam"]),
    "Pbc3": (1000, []),
    "dataDIVAT2": (5, []),
    "e1684": (2, []),
    "mgus": (5000, ["num_pctime", "fac_pcdx"]),
    "cancer": (300, []),
    "scania": (12, []),
}
UNSEEN = {
    # No setting was chosen on these.
    "Melanoma": (1825, []),
    "d.oropha.rec": (1, ["num_cond", "num_tstage", "num_nstage"]),
    "burn": (14, []),
    "wpbc": (36, []),
    "retinopathy": (36, ["fac_risk"]),
    "hepatoCellular": (24, []),
    "dataOvarian1": (730, []),
    "divorce": (15, []),
    "UnempDur": (6, []),
    "Unemployment": (12, []),
}
FIRST_VISIT = [
    *("SEX", "AGE", "TOTCHOL", "SYSBP", "DIABP", "CURSMOKE", "CIGPDAY", "BMI", "DIABETES"),
    *("BPMEDS", "HEARTRTE", "GLUCOSE", "PREVCHD", "PREVHYP"),
]


def framingham():
    """Stroke in 20 years from the first visit, with death competing."""
    table = pd.read_csv(SHARED / "frmgham2.csv").query("PERIOD == 1 and PREVSTRK == 0")
    died = (table.DEATH == 1) & (table.TIMEDTH <= table.TIMESTRK)
    status = np.select([table.STROKE == 1, died], [1, 2], 0)
    return table[FIRST_VISIT].assign(time=table.TIMESTRK / 7305, status=status)


def survset(python, chosen):
    """Each with its times in horizons. They were collected by Drysdale (2022)."""
    for name, (horizon, unused) in chosen.items():
        file = CACHE / f"{name}.csv"
        if not file.exists():
            subprocess.run([python, SCRIPT, "fetch", name, file], check=True)
        table = pd.read_csv(file).drop(columns=["pid", *unused]).rename(columns={"event": "status"})
        factors = table.filter(regex="^fac_").map("level {}".format)
        yield name, table.copy().assign(time=table.time / horizon, **factors)


def censored(table, seed=0):
    """The table as it is after patients leave early, and who had the event by the horizon."""
    table = table[(table.status > 0) | (table.time >= 1)]
    table = table.sample(min(len(table), MOST_PATIENTS), random_state=seed).reset_index(drop=True)
    happened = (table.status == 1) & (table.time <= 1)
    leaves = np.random.default_rng(seed).uniform(0.1, 1.25, len(table))
    status = table.status.where(table.time <= leaves, 0)
    fold = table.groupby(status).cumcount() % 5
    ends = np.minimum(table.time, leaves)
    return table.assign(time=ends, status=status, fold=fold, leaves=leaves), happened


def peer(python, tool, table):
    text = table.to_csv(index=False)
    digest = hashlib.sha256((tool + text).encode()).hexdigest()[:16]
    rows, result = CACHE / f"{digest}.csv", CACHE / f"{digest}.json"
    if not result.exists():
        rows.write_text(text)
        result.write_bytes(subprocess.check_output([python, SCRIPT, tool, rows]))
    found = json.loads(result.read_text())
    return found["risk"], found["seconds"]


def ours(table):
    """The out-of-fold risks, and the CPU seconds of `train` with follow-up and without."""
    rows = table.drop(columns=["status", "leaves"]).assign(outcome=1 * (table.status == 1))
    options = {"time": "time", "horizon": 1, "same_day_events": "count"}
    if (table.status == 2).any():
        rows, options["competing"] = rows.assign(died=1 * (table.status == 2)), "died"
    plain = rows.drop(columns=["time", "died"], errors="ignore")
    seconds = []
    for each, chosen in ((plain, {}), (plain, {}), (rows, options), (rows, options)):
        start = time.process_time()
        result = strokerisk.train(each, "outcome", fold_column="fold", **chosen)
        seconds.append(time.process_time() - start)
    return result.predictions.predicted_risk, min(seconds[2:]), min(seconds[:2])


def compare(python, cohorts, peers):
    accuracy, speed, gaps = [], [], []
    for name, whole in cohorts:
        table, happened = censored(whole)
        risk, with_time, without = ours(table)
        theirs = [peer(python, tool, table) for tool in peers]
        own, *losses = (log_loss(happened, each) for each in (risk, *(r for r, _ in theirs)))
        gaps.append(own / min(losses) - 1)
        figures = (f"{loss:.4f}" for loss in (own, *losses))
        accuracy.append([name, f"{len(table):,}", *figures, f"{gaps[-1]:+.1%}"])
        speed.append([name, with_time, *(took for _, took in theirs), with_time / without])
    accuracy.append(["mean", *[""] * (2 + len(peers)), f"{np.mean(gaps):+.1%}"])
    show(["log loss", "patients", "strokerisk", *peers, "against the best peer"], accuracy)
    show(["CPU s", "strokerisk", *peers, "times `train` without follow-up"], speed)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", required=True, type=os.path.abspath)
    python = parser.parse_args().peers
    CACHE.mkdir(parents=True, exist_ok=True)
    own = [("frmgham2", framingham())] if (SHARED / "frmgham2.csv").exists() else []
    compare(python, [*own, *survset(python, SURVSET)], PEERS)
    for chosen in (ALSO_SEEN, UNSEEN):
        compare(python, survset(python, chosen), PEERS[:2])


if __name__ == "__main__":
    main()
