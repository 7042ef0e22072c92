"""Training from an upload: the plan's page, its questions, and the list of jobs."""

import multiprocessing
import tomllib

import numpy as np
import pandas as pd
import pytest

import strokerisk
from strokerisk.options import accepted
from strokerisk.web import jobs
from strokerisk.web.choices import on_offer


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def send(page, name):
    """Press a button that starts a step, and wait for the page that follows the step."""
    with page.expect_navigation():
        button(page, name).click()
    page.locator("#choices, .panel:has-text('Verdict')").first.wait_for()


def open_column(page, name):
    page.locator(f"[data-column^='{name} '] summary").click()


@pytest.fixture
def cohort(simulate):
    """With a coded sex, an event that is 2, and a column that was filled in afterwards."""
    table = simulate(500)[["stroke", "age", "sbp", "sex"]]
    table["rehab"] = table.stroke.where(table.index % 50 > 0, 0)
    return table.assign(stroke=table.stroke + 1, sex=table.sex.map({"Male": "A", "Female": "B"}))


def test_questions_stand_at_their_fields_and_the_answers_lead_to_a_labelled_form(
    serve, cohort, visit, usable, press, uploads, tmp_path
):
    cohort.to_csv(source := tmp_path / "cohort.csv", index=False)
    page = visit(serve(), "/train", 360)
    page.get_by_label("Table of patients").set_input_files(source)
    send(page, "Upload")
    press(page.get_by_label("Outcome column"), "ArrowDown")
    send(page, "Train")
    assert "“Event" in page.locator("#event .question").inner_text()
    assert "--" not in page.inner_text("main")
    assert "have changed" not in page.inner_text("main")
    assert button(page, "Train").bounding_box()["y"] < 800

    press(page.locator("[name=event][value='2']"), "Space")
    send(page, "Train")
    assert "rehab" in page.locator("#predictors .question").inner_text()
    assert not page.locator("[name=use]:checked").count()
    usable(page)
    send(page, "Train")
    assert "No column is ticked" in page.locator("#predictors .question").last.inner_text()

    page.set_viewport_size({"width": 1280, "height": 800})
    for name in ("age", "sbp", "sex"):
        page.get_by_label(f"Use {name}").check()
    open_column(page, "sex")
    page.get_by_label("Label of sex").fill("Sex at birth")
    page.get_by_label("Meanings of codes of sex").fill("A = male\nB = female")
    page.get_by_role("heading", name="The study").click()
    page.get_by_label("Purpose").select_option("prevention")
    page.get_by_text("Which patients").click()
    with page.expect_response(lambda reply: "age+%3E" in (reply.request.post_data or "")):
        page.get_by_label("Conditions").fill("age >= 40")
    page.get_by_role("link", name="One patient").click()
    page.get_by_role("link", name="Your work").click()
    page.get_by_role("link", name="cohort.csv").click()
    page.get_by_text("have changed since this was asked").wait_for()
    page.get_by_text("The plan, as a file").click()
    with page.expect_download() as download:
        button(page, "Download the plan").click()
    plan = tomllib.loads(download.value.path().read_text())
    assert plan == {
        "purpose": "prevention",
        "outcome": "stroke",
        "event": ["2"],
        "predictors": ["age", "sbp", "sex"],
        "where": ["age >= 40"],
        "columns": {"sex": {"label": "Sex at birth", "codes": {"A": "male", "B": "female"}}},
    }

    send(page, "Train")
    usable(page)
    assert not list(uploads.glob("*/*"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the model").click()
    model = strokerisk.load(download.value.path())
    assert model.predict(cohort).equals(strokerisk.train(source, plan=plan).model.predict(cohort))
    page.get_by_role("link", name="Open the report").click()
    page.get_by_role("heading", name="Verdict").wait_for()
    page.go_back()
    button(page, "Use it in the form").click()
    page.locator("[name=age]").fill("70")
    page.locator("[name=sbp]").fill("150")
    page.get_by_role("radiogroup", name="Sex at birth").get_by_label("Female").check()
    button(page, "Calculate").click()
    expected = model.predict_one({"age": 70, "sbp": 150, "sex": "B"}).risk
    assert float(page.locator("#risk").get_attribute("value")) == pytest.approx(expected)
    assert "under 130/80" in page.locator(".advice").inner_text()


def test_another_sheet_keeps_the_upload_and_each_tick_stays_with_its_column(
    serve, simulate, visit, tmp_path
):
    table = simulate(80)[["age", "sbp", "glucose", "stroke"]]
    with pd.ExcelWriter(source := tmp_path / "two.xlsx") as book:
        table.to_excel(book, sheet_name="first", index=False)
        table[table.columns[::-1]].to_excel(book, sheet_name="second", index=False)
    page = visit(serve(), "/train")
    page.get_by_label("Table of patients").set_input_files(source)
    send(page, "Upload")
    assert "'first' and 'second'" in page.locator("#sheet-help .question").inner_text()
    page.get_by_label("Sheet").select_option("first")
    send(page, "Try again")
    page.get_by_label("Use sbp").uncheck()
    page.get_by_label("Outcome column").select_option("stroke")
    page.get_by_label("Sheet").select_option("second")
    send(page, "Check")
    boxes = page.locator("[name=use]").all()
    ticks = [(box.get_attribute("value"), box.is_checked()) for box in boxes]
    assert ticks == [("stroke", True), ("glucose", True), ("sbp", False), ("age", True)]
    assert page.get_by_label("Outcome column").input_value() == "stroke"


def test_a_dropped_connection_loses_no_choice(serve, cohort, upload, visit, usable):
    client = serve()
    page = visit(client, upload(client, "/train", cohort.to_csv(index=False)), 360)
    page.context.set_offline(True)
    page.get_by_label("Outcome column").select_option("stroke")
    open_column(page, "sex")
    page.get_by_label("Label of sex").fill("Sex at birth")
    button(page, "Check").click()
    page.get_by_text("The server cannot be reached").wait_for()
    usable(page)
    page.context.set_offline(False)
    send(page, "Check")
    assert page.get_by_label("Outcome column").input_value() == "stroke"
    assert page.get_by_label("Label of sex").input_value() == "Sex at birth"


def test_a_job_is_listed_and_cancelling_it_keeps_the_upload_and_the_choices(
    serve, trained, simulate, patient, visit, usable, upload, until, uploads
):
    table = simulate(30_000)[["age", "sbp", "stroke"]]
    table["rehab"] = table.stroke.where(table.index % 50 > 0, 0)
    client = serve(clinic=trained.model)
    job = upload(client, "/train", table.to_csv(index=False))
    idle = len(multiprocessing.active_children())
    ticks = {"selection": "all", "column": list(table), "use": list(table)}
    client.post(job, data=ticks | {"outcome": "stroke", "known_beforehand": "rehab", "do": "run"})
    page = visit(client, "/", 360)
    until(lambda: client.get(f"{job}/stage").json()[0] == "Fitting")
    assert client.post("/api/models/clinic/predict", json=patient).is_success
    page.get_by_role("link", name="Your work").click()
    button(page, "Cancel").click()
    page.get_by_text("Waiting for your choices").wait_for()
    assert len(multiprocessing.active_children()) == idle
    usable(page)
    page.get_by_role("link", name="cohort.csv").click()
    assert page.get_by_label("Outcome column").input_value() == "stroke"
    assert page.get_by_label("rehab is known beforehand").is_checked()
    button(page, "Delete the upload").click()
    page.get_by_text("None is open.").wait_for()
    assert not list(uploads.glob("*/*"))


def test_an_uploaded_plan_fills_the_page_and_a_columns_question_stands_at_that_column(
    serve, visit, tmp_path
):
    random = np.random.default_rng(0)
    born = [
        f"{random.integers(1, 13)}/{random.integers(1, 13)}/19{n % 30 + 40}" for n in range(200)
    ]
    table = pd.DataFrame({"born": born, "seen": "2020-01-15", "stroke": random.random(200) < 0.3})
    table.to_csv(source := tmp_path / "export.csv", index=False)
    (plan := tmp_path / "plan.toml").write_text(
        'outcome = "stroke"\ntitle = "A study"\n'
        '[columns.age]\nderive = "age"\nsources = ["born", "seen"]\n'
        "[columns.born]\ntype = 'date'\n"
    )
    page = visit(serve(), "/train")
    page.get_by_label("Table of patients").set_input_files(source)
    page.get_by_text("I have a plan").click()
    page.get_by_label("Plan", exact=True).set_input_files(plan)
    send(page, "Upload")
    assert page.get_by_label("Title", exact=True).input_value() == "A study"
    field = page.locator(".field:has(.question)")
    assert "'born'" in field.inner_text()
    field.locator("select").select_option("day-first")
    send(page, "Check")
    assert not page.locator(".question").count()
    assert page.get_by_label("Sources of age").input_value() == "born, seen"


@pytest.mark.parametrize(
    "line",
    [
        'scheduler = "tcp://127.0.0.1:1"',
        'dictionary = "codebook.csv"',
        'plan = "other.toml"',
        'against = ["out/model.strokerisk"]',
        "outcome = ",
    ],
)
def test_a_plan_cannot_name_a_scheduler_or_a_file_and_a_refusal_loses_nothing(waiting_job, line):
    client, job = waiting_job
    client.post(job, data={"outcome": "stroke", "do": "save"})
    client.post(job, data={"outcome": "stroke"}, files={"plan": ("plan.toml", line)})
    assert "The plan was not taken." in client.get(job).text
    fields = dict.fromkeys(("scheduler", "dictionary", "plan"), "x")
    plan = client.post(job, data=fields | {"outcome": "stroke", "do": "download"}).text
    assert plan == 'outcome = "stroke"\n'


def test_every_option_has_a_field_but_those_that_concern_the_server(waiting_job):
    client, job = waiting_job
    assert accepted("train").keys() - on_offer("train").keys() == {
        *("plan", "dictionary", "scheduler", "jobs")
    }
    in_the_table = {"predictors", "exclude", "known_beforehand", "columns"}
    html = client.get(job).text
    assert {name for name in on_offer("train") if f' name="{name}"' not in html} <= in_the_table


def test_a_rare_word_in_a_column_is_not_served(waiting_job):
    client, job = waiting_job
    html = client.get(job).text
    assert "current, former, never" in html and "PRIVATE" not in html


def test_a_form_without_a_file_or_a_model_leaves_nothing(serve, uploads):
    client, file = serve(), {"file": ("a.csv", "age\n60\n")}
    assert "Choose a file" in client.post("/train", data={"file": "text"}).text
    assert client.post("/score", data={"name": "other"}, files=file).status_code == 404
    assert not list(uploads.glob("*/*"))


def test_jobs_are_bounded_and_one_is_removed_only_after_its_page_is_closed(
    serve, simulate, visit, upload, until, uploads, monkeypatch
):
    monkeypatch.setattr(jobs, "MOST_JOBS", 1)
    client, content = serve(), simulate(50).to_csv(index=False)
    job = upload(client, "/train", content, "../../up.csv")
    assert client.post("/train", files={"file": ("b.csv", content)}).status_code == 429
    page = visit(client, "/work")
    page.clock.install()
    page.get_by_role("link", name="up.csv").click()
    page.wait_for_load_state()
    with page.expect_response(f"**{job}/stage"):
        page.clock.run_for(61_000)
    assert len(list(uploads.rglob("*up.csv"))) == 1
    monkeypatch.setattr(jobs, "IDLE_SECONDS", 0.1)
    until(lambda: not list(uploads.glob("*/*")))
    assert client.get(job).status_code == 404
