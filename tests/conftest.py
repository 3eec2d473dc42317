import os
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

import tds
from support.encoders import make_encoder, with_subjects
from support.lists import EXAMPLES, TREEBANK, make_lists, write_lists
from support.processes import Cluster, program
from tds_services import Client

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A shell's background job ignores Ctrl-C, and the commands that the tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory):
    """So that no test meets the runs, passwords or receipts of the user's own `tds up`."""
    with pytest.MonkeyPatch.context() as patch:
        for name in "XDG_STATE_HOME", "XDG_DATA_HOME":
            patch.setenv(name, str(tmp_path_factory.mktemp(name)))
        yield


@pytest.fixture(scope="session")
def data():
    if not os.environ.get("TDS_DATA"):
        pytest.skip("TDS_DATA does not name the folder with the CRAFT and reference data")
    return Path(os.environ["TDS_DATA"])


@pytest.fixture(scope="session")
def model():
    """A tuned model of the examples."""
    lists, gold = tds.read_kbest(EXAMPLES / "train.kbest"), tds.read_treebank(TREEBANK)
    return tds.train(tds.read_treebank(TREEBANK), tune=(lists, gold))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, model):
    """120 made-up lists, of which the 8th has no parse and the 31st has the word "poison"."""
    folder = tmp_path_factory.mktemp("corpus")
    gold = (EXAMPLES / "dev.gold.mrg").read_text().splitlines() * 10
    gold[30] = gold[30].replace("key", "poison")
    lists = make_lists(gold, 6)
    lists[7] = []
    (folder / "gold.mrg").write_text("\n".join(gold) + "\n")
    model.save(folder / "model")
    return SimpleNamespace(
        lists=lists,
        kbest=write_lists(folder / "lists.kbest", lists),
        gold=folder / "gold.mrg",
        model=folder / "model",
        last=[kbest[-1][1] if kbest else "(())" for kbest in lists],
    )


@pytest.fixture(scope="session")
def neural(tmp_path_factory):
    """A tiny `encoder`, and the `model` that it gives with the example lists. The processes of one
    test run share them."""
    folder = tmp_path_factory.getbasetemp()
    folder = (folder.parent if "PYTEST_XDIST_WORKER" in os.environ else folder) / "neural"
    folder.mkdir(exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "model").exists():
            lists = tds.read_kbest(EXAMPLES / "train.kbest"), tds.read_treebank(TREEBANK)
            encoder = make_encoder(folder / "encoder")
            trees = map(with_subjects, TREEBANK.read_text().splitlines())
            model = tds.train(trees, tune=lists, encoder=encoder, epochs=150)
            model.save(folder / "model")
    return SimpleNamespace(encoder=folder / "encoder", model=folder / "model")


@pytest.fixture(scope="session")
def en():
    """The default parser. Its encoder is fetched if the hub's cache lacks it."""
    return tds.Parser()


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as started:
        yield started


@pytest.fixture
def client(cluster):
    return Client(cluster.url, prefix="tds")


@pytest.fixture
def page():
    """A page in headless Chromium, which fails the test if a script errs or opens a dialog."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    with sync_playwright() as playwright:
        path = program("chromium", "chromium-browser", "google-chrome")
        browser = playwright.chromium.launch(
            executable_path=path, args=[*quiet, "--no-proxy-server"]
        )
        opened, troubles = browser.new_page(), []
        opened.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        opened.on("pageerror", lambda error: troubles.append(error))
        yield opened
        browser.close()
    assert not troubles


@pytest.fixture(autouse=True)
def own_state(tmp_path_factory, monkeypatch):
    """What monitors and submitters remember stays out of the user's folders, and of other tests."""
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("state")))
