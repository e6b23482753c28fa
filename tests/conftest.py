import contextlib
import gc
import os
import shutil
import signal
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from tests.support.commands import ROOT, uncompiled_copy

settings.register_profile(
    "seeded", derandomize=True, max_examples=50, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # its idle threads spin, and tests run side by side
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C, and so would its children


def pytest_addoption(parser):
    parser.addoption("--soak", action="store_true", help="run each check at its full size")
    parser.addoption("--no-skips", action="store_true", help="fail if any test is skipped")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    items.sort(key=lambda item: item.path.parent != ROOT / "tests")  # these take longest, so they must not start last
    cases_seen, left_out = Counter(), set()
    for item in items:
        first_cases, soak_only = item.get_closest_marker("first_cases"), item.get_closest_marker("soak_only")
        if "size" in item.fixturenames or first_cases or soak_only:
            item.add_marker(pytest.mark.soak)
        cases_seen[item.function] += 1
        if soak_only or (first_cases and cases_seen[item.function] > first_cases.args[0]):
            left_out.add(item)
    if left_out and not config.getoption("--soak"):
        config.hook.pytest_deselected(items=list(left_out))
        items[:] = [item for item in items if item not in left_out]


def pytest_collection_finish():
    gc.freeze()  # or each full collection of garbage walks through all the tests and their imports
    gc.set_threshold(20_000)  # Numba makes objects by the million


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter.stats.get("skipped"):
        reporter.write_line("\nA test was skipped, and --no-skips forbids that.")
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture
def size(request):
    """`size(20, soak=1000)` is 20 under `make test`, and 1000 under `make soak`."""
    soaking = request.config.getoption("--soak")
    return lambda small, soak: soak if soaking else small


@pytest.fixture
def program():
    """`program("gtp-rhino", package="grhino")` is that program's path. Without it the test is skipped."""

    def find(name, package):
        path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], "/usr/games", "/usr/sbin"]))
        return path or pytest.skip(f"needs the package {package}")

    return find


@pytest.fixture
def symlinks(tmp_path_factory):
    """Skips the test where there are none. Windows needs a privilege for them, and Wine only pretends to make one."""
    link = tmp_path_factory.mktemp("symlinks") / "link"
    with contextlib.suppress(OSError):
        link.symlink_to("target")
    if not link.is_symlink():
        pytest.skip("needs symbolic links")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A data folder for this test alone, and none of the developer's secrets."""
    for name in [name for name in os.environ if name.startswith("ZEITNOT_")]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ZEITNOT_HOME", str(folder))
    return folder


@pytest.fixture(scope="session")
def uncompiled(tmp_path_factory):
    """Environment variables under which a new process runs the uncompiled build."""
    return uncompiled_copy(tmp_path_factory.mktemp("uncompiled"))
