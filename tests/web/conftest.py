"""Servers on loopback, and pages in a browser."""

import multiprocessing.forkserver
import socket
import tempfile
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx2
import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe

from strokerisk.web import processes
from strokerisk.web.guard import Access
from strokerisk.web.kept import KeptFolder
from strokerisk.web.registry import Offer, stock
from strokerisk.web.server import create_app


@pytest.fixture(scope="session", autouse=True)
def libraries_imported_once():
    """Each step of a job still has a process of its own. The tests of the command spawn theirs."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([processes.__name__, *processes._SLOW_IMPORTS])
    multiprocessing.forkserver.ensure_running()  # or its socket would lie among a test's uploads
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes, "CONTEXT", context)
        yield


@contextmanager
def serving(registry, access, uploads):
    """A client of a new server, whose uploads go under `uploads`."""
    server = uvicorn.Server(uvicorn.Config(create_app(registry, access), log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        with httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:
            try:
                with pytest.MonkeyPatch.context() as patch:
                    patch.setattr(tempfile, "tempdir", str(uploads))
                    thread.start()
                    client.get("/health")
                yield client
            finally:
                server.should_exit = True
                thread.join()


@pytest.fixture(scope="session")
def client(trained, tmp_path_factory):
    """Offers what a server does by default, and the trained model as `clinic`."""
    registry = stock([], KeptFolder(tmp_path_factory.mktemp("kept")))
    registry.add(Offer(name="clinic", title="clinic", model=trained.model))
    with serving(registry, Access(), tmp_path_factory.mktemp("uploads")) as client:
        yield client


@pytest.fixture
def uploads(tmp_path):
    (folder := tmp_path / "uploads").mkdir()
    return folder


@pytest.fixture
def kept(tmp_path):
    """Where a test's servers keep their models and reports."""
    return tmp_path / "kept"


@pytest.fixture
def serve(uploads, kept):
    """Starts a server of the test's own, with `prevent-stroke` and these models."""

    def start(token=None, hosts=(), **models):
        registry = stock(["prevent-stroke"], KeptFolder(kept))
        for name, model in models.items():
            registry.add(Offer(name=name, title=name, model=model))
        return servers.enter_context(serving(registry, Access(token, hosts), uploads))

    with ExitStack() as servers:
        yield start


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def patient():
    return {
        "age": 71,
        "sex": "Male",
        "sbp": 162,
        "glucose": 108.096,
        "bmi": None,
        "smoking": "current",
        "diabetes": 0,
    }


@pytest.fixture
def visit(browser):
    """Opens a page, and fails on a script error, a blocked resource or a foreign request."""
    faults, pages = [], []

    def open_page(client, path, width=1280, **settings):
        home = str(client.base_url).rstrip("/")
        page = browser.new_page(viewport={"width": width, "height": 800}, **settings)
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on("console", lambda said: "Content Security" in said.text and faults.append(said))
        page.on("request", lambda r: r.url.startswith((home, "data:")) or faults.append(r.url))
        page.goto(home + path)
        pages.append(page)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not faults


@pytest.fixture(scope="session")
def usable():
    """Asserts that axe finds no fault in a page, and that the page fits its screen."""

    def check(page):
        page.wait_for_load_state()
        found = Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
        assert not found.violations_count, found.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check


@pytest.fixture(scope="session")
def press():
    """Tabs to an element, and then presses keys there."""

    def tab_and_press(element, *keys, text=""):
        element.wait_for()
        for _ in range(80):
            if element.evaluate("element => element === document.activeElement"):
                element.page.keyboard.type(text)
                for key in keys:
                    element.page.keyboard.press(key)
                return
            element.page.keyboard.press("Tab")
        pytest.fail(f"The keyboard cannot reach {element}")

    return tab_and_press


@pytest.fixture(scope="session")
def upload(until):
    """Sends a table, waits for the first step to end, and returns the job's address."""

    def send(client, path, content, filename="cohort.csv", **fields):
        reply = client.post(path, data=fields, files={"file": (filename, content)})
        job = reply.headers["location"]
        until(lambda: client.get(f"{job}/stage").json() is None)
        return job

    return send


@pytest.fixture(scope="session")
def waiting_job(client, upload, simulate):
    """A client, and a job of training that waits for choices."""
    table = simulate(100).assign(comment=["PRIVATE", *["none"] * 99])
    return client, upload(client, "/train", table.to_csv(index=False))
