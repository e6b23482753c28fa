"""`zeitnot doctor`, on installations that are broken in each way that it knows."""

import json
import os
import platform
import sys
from importlib import metadata
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import pytest

from tests.support.commands import run, write
from zeitnot.bot.cli.commands.doctor import describe_examination
from zeitnot.bot.lab.doctor import build, machine
from zeitnot.bot.lab.doctor.examination import Examination
from zeitnot.bot.lab.doctor.packages import EXTRAS, examine_packages
from zeitnot.bot.lab.doctor.problem import InstallationProblem


def install(folder, name, version, source=None, requires=()):
    """A package as pip leaves it, or without a source only its metadata."""
    if source is not None:
        write(folder, source, f"{name}.py")
    (info := folder / f"{name}-{version}.dist-info").mkdir()
    lines = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {each}" for each in requires)]
    write(info, "\n".join(lines), "METADATA")


def kinds(problems):
    return [problem["kind"] for problem in problems]


@pytest.mark.soak_only
def test_the_installation_that_the_tests_run_in_has_nothing_amiss():
    done = run("doctor")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "No problems found."), done.stdout
    assert f"numba {metadata.version('numba')}" in done.stdout


def test_a_sound_installation_is_described(tmp_path, home):
    """Its metadata asks for little, as importing every extra takes seconds. A busy machine would sway the timer."""
    install(tmp_path, "zeitnot", "0.1.0", requires=["click>=8", "absent>=2; extra == 'fast'"])
    (tmp_path / "sitecustomize.py").write_text("import zeitnot.bot.support.timers as t; t.timer_step = lambda: 0.001")
    done = run("doctor", "--json", env={"PYTHONPATH": str(tmp_path)})
    found = json.loads(done.stdout)
    assert (done.returncode, found["ok"], found["problems"]) == (0, True, [])
    assert found.keys() == Examination.__annotations__.keys()
    assert (found["compiled"], found["data_folder"], found["executable"]) == (True, str(home), sys.executable)
    assert found["dependencies"] == {"click": metadata.version("click")}
    assert found["extras"]["fast"].items() >= {"usable": False, "packages": {"absent": None}}.items()
    assert found["nodes_per_second"] > 0
    assert 1 <= found["usable_cores"] <= found["cores"]


def test_it_runs_and_names_the_cause_where_the_dependencies_are_broken(tmp_path):
    names = ("pydantic", "platformdirs", "certifi", "rich", "websockets", "aiohttp")
    for name in names:
        write(tmp_path, f"raise ImportError('{name} is damaged')", f"{name}.py")
    install(tmp_path, "zeitnot", "0.1.0", requires=["pydantic"])
    done = run("doctor", env={"PYTHONPATH": str(tmp_path)})
    assert (done.returncode, done.stderr) == (1, "")
    assert "is installed, and cannot be imported: ImportError: pydantic is damaged" in done.stdout
    assert "install --force-reinstall pydantic" in done.stdout
    assert all(f"[{kind}]" in done.stdout for kind in ("data_folder", "tls", "search"))


def test_packages_that_are_missing_old_or_broken(tmp_path, monkeypatch):
    install(tmp_path, "sound", "2.10", "")
    install(tmp_path, "old", "1.9")
    install(tmp_path, "too_new", "3.0")
    install(tmp_path, "crashing", "1", "import os; os._exit(3)")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    declared = ["old>=1.10", "too_new>=2,<3", "absent>=1", "elsewhere; python_version < '3'", "linter; extra == 'dev'"]
    declared += ["sound>=2.9; extra == 'fast'", "crashing; extra == 'train'", "optional>=4; extra == 'cluster'"]
    status, problems = examine_packages(declared)
    assert status.dependencies == {"old": "1.9", "too_new": "3.0", "absent": None}
    assert {name: extra.usable for name, extra in status.extras.items()} == {
        "fast": True,
        "train": False,
        "cluster": False,
    }
    assert "optional>=4" in status.extras["cluster"].install
    assert kinds(problems) == ["wrong_version", "wrong_version", "missing_package", "broken_package"]
    assert problems[0].message == "old is at 1.9, and zeitnot needs old>=1.10."
    assert problems[3].message.endswith("Python ended with code 3")


def test_it_knows_every_extra_for_users():
    assert set(metadata.metadata("zeitnot").get_all("Provides-Extra")) == {*EXTRAS, "dev", "peers"}


def test_an_edit_after_the_build_is_found_in_a_checkout_only(tmp_path):
    (folder := tmp_path / "games" / "nim").mkdir(parents=True)
    for moment, name in enumerate(["rules.pxd", f"_unit{EXTENSION_SUFFIXES[0]}", "rules.py", "notes.txt"], 1):
        os.utime(write(folder, "", name), (moment * 1e6, moment * 1e6))
    assert build.stale_problems(tmp_path) == []  # pip dates the files of a wheel in any order
    write(tmp_path, "", "setup.py")
    (problem,) = build.stale_problems(tmp_path)
    assert "older than games/nim/rules.py, and" in problem.message
    (folder / f"_unit{EXTENSION_SUFFIXES[0]}").touch()
    assert build.stale_problems(tmp_path) == []


@pytest.mark.parametrize(("system", "compiler"), [("win32", "Build Tools"), ("darwin", "xcode"), ("linux", "gcc")])
def test_the_advice_for_an_uncompiled_build_suits_the_system(system, compiler, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "platform", system)
    installed = build.uncompiled_problem(tmp_path).advice
    write(tmp_path, "", "setup.py")
    in_checkout = build.uncompiled_problem(tmp_path).advice
    assert (compiler in installed, "wheel" in installed) == (True, True)
    assert (compiler in in_checkout, "--editable" in in_checkout) == (True, True)


def test_the_instructions_are_those_that_the_kernel_lists():
    if sys.platform == "linux" and platform.machine() == "x86_64":
        listed = Path("/proc/cpuinfo").read_text().split()
        assert build.instructions() == [name for name in ("popcnt", "avx2") if name in listed]
    else:
        assert set(build.instructions()) <= {"popcnt", "avx2"}


def test_a_data_folder_that_cannot_be_made(tmp_path, monkeypatch):
    monkeypatch.setenv("ZEITNOT_HOME", write(tmp_path, "", "a file"))
    folder, (problem,) = machine.examine_data_folder()
    assert (folder, "a file" in problem.message, "ZEITNOT_HOME" in problem.advice) == (None, True, True)


def test_a_data_folder_that_takes_no_file(home, monkeypatch):
    def refuse(**_):  # permissions would not stop root
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(machine.tempfile, "TemporaryFile", refuse)
    _, (problem,) = machine.examine_data_folder()
    assert problem.message == f"Nothing can be written to the data folder {home}: Permission denied."


def test_a_data_folder_with_little_room(home, monkeypatch):
    monkeypatch.setattr(machine, "LITTLE_ROOM_BYTES", 2**80)
    assert "MB free" in machine.examine_data_folder()[1][0].message
    assert list(home.iterdir()) == []


def test_certificates_that_are_named_and_not_there(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    assert [problem.advice for problem in machine.examine_tls()[1]] == ["Correct or unset SSL_CERT_FILE."]


@pytest.mark.parametrize(("step", "expected"), [(0.002, []), (0.0156, ["coarse_timer"])])
def test_the_timer(step, expected, monkeypatch):
    monkeypatch.setattr(machine, "timer_step", lambda: step)
    assert kinds(machine.examine_timer()[1]) == expected


def test_the_text_gives_each_problem_with_its_advice():
    found = Examination.fromkeys(Examination.__annotations__)
    problem = InstallationProblem(kind="uncompiled", message="It is slow.", advice="Compile it.")
    found.update(compiled=False, timer_step=0.0156, dependencies={"rich": None}, extras={}, problems=[problem])
    text = describe_examination(found)
    assert all(part in text for part in ("uncompiled\n", "15.6 ms", "rich missing"))
    assert text.endswith("[uncompiled] It is slow.\n    Compile it.\n\n1 problem found.")
