import os
import stat
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.downloads import (
    BY_HELPER,
    FIRST_MOVE,
    MESSY_CLASS,
    SKIPPED,
    files_of_class,
    lay_out,
    zipped,
)
from tests.support.processes import IS_WINDOWS
from zeitnot.bot.lab.tournaments.lineup import read_lineup
from zeitnot.bot.lab.tournaments.report.earlier import EarlierRun
from zeitnot.bot.lab.tournaments.report.stored import StoredContest, StoredEntry
from zeitnot.bot.lab.tournaments.sources import agent_method, calls_of_ours
from zeitnot.bot.lab.tournaments.submissions import copying, unpacking


def read(*downloads):
    lineup = read_lineup(downloads, (), True, None, ())
    return {entry.name: entry for entry in lineup.entrants}, {each.name: each.reason for each in lineup.skipped}


def files_in(entry):
    paths = [path for path in entry.folder.rglob("*") if path.is_file()]
    return {path.relative_to(entry.folder).as_posix(): path.read_text() for path in paths}


@pytest.mark.parametrize("form", ["folder", "zip", "zip of the folder"])
def test_each_student_enters_or_is_skipped_once(tmp_path, form):
    files = files_of_class()
    if form != "folder":
        files = {"all.zip": zipped({("class/" if "of" in form else "") + name: each for name, each in files.items()})}
    lineup = read_lineup(lay_out(tmp_path, files) / ("" if form == "folder" else "all.zip"), (), True, None, ())
    assert sorted(each.name for each in lineup.students) == sorted(MESSY_CLASS)
    entrants, skipped = ({each.name: each for each in group} for group in (lineup.entrants, lineup.skipped))
    assert skipped.keys() == {
        "__MACOSX",
        ".DS_Store",
        *(name for name, (fate, _) in MESSY_CLASS.items() if fate == SKIPPED),
    }
    reasons = {
        "fay": "notebook",
        "gus": "damaged",
        "ida": "one.py, two.py",
        "rossrae": "no .py file",
        "sunsam": "only .zip",
    }
    for name, words in (reasons | {"xia": "no agent", "yan": "leads out"}).items():
        assert words in skipped[name].reason
    assert files_in(entrants["leemia"]) == {"agent.py": BY_HELPER, "helpers.py": "PLACE = 0"}
    assert (
        files_in(entrants["cy"])
        == files_in(entrants["ortizomar"])
        == {"agent.py": BY_HELPER, "helpers.py": "PLACE = -1"}
    )
    assert files_in(entrants["parkpia"]).keys() == {"agent.py", "weights.json", "weights-1.json"}
    assert files_in(entrants["ngnoor"]) == {"bot.py": FIRST_MOVE}
    assert "ngnoor_1012_55020_bot.py" in entrants["ngnoor"].notes[0]
    assert [(each.name, each.id) for each in lineup.entrants if each.is_late] == [("ortizomar", "1013")]
    assert (entrants["Uma Rao"].id, Path(entrants["Uma Rao"].agent).parent.name) == ("702", "src")


@pytest.mark.parametrize(
    ("file", "student"),
    [
        ("anon_Xy3Ab_55011_agent.py", "anon_Xy3Ab"),
        ("LATE_anon_Xy3Ab_55011_agent.py", "anon_Xy3Ab"),
        ("van_damme_late_7_8_agent-0f8fad5b-d9cb-469f-a165-70867728950e.py", "van_damme"),
        ("Participant_12_assignsubmission_file_/agent.py", "Participant"),
        ("Default group_assignsubmission_file/agent.py", "Default group"),
    ],
)
def test_the_sites_other_forms(tmp_path, file, student):
    entrants, _ = read(lay_out(tmp_path, {file: FIRST_MOVE}))
    assert {name: files_in(entry) for name, entry in entrants.items()} == {student: {"agent.py": FIRST_MOVE}}


@pytest.mark.parametrize(
    ("files", "agent"),
    [
        ({"bot.py": "from scores import evaluate\n" + FIRST_MOVE, "scores.py": "def evaluate(game): ..."}, "bot.py"),
        ({"bot.py": FIRST_MOVE, "test_bot.py": "from bot import choose"}, "bot.py"),
        ({"Agent.py": "", "old/agent.py": "", "other.py": FIRST_MOVE}, "Agent.py"),
        ({"bot.py": "def choose(:", "helpers.py": "X = 1"}, "bot.py"),
        ({"bot.py": "try:\n  class Agent: ...\nfinally: ...", "model.zip": "stays as it is", "a.py": ""}, "bot.py"),
    ],
)
def test_which_file_is_the_agent(tmp_path, files, agent):
    (entry,) = read(lay_out(tmp_path / "ana", files).parent)[0].values()
    assert (Path(entry.agent).name, files_in(entry)) == (agent, files)


def test_the_newest_of_a_students_hand_ins_counts(tmp_path):
    first = lay_out(tmp_path / "a", {"ana.zip": "torn", "ana.py": FIRST_MOVE, "ana.txt": "", "bo_1_2_x.zip": "torn"})
    os.utime(first / "ana.zip", (0, 0))
    entrants, skipped = read(first, lay_out(tmp_path / "b", {"bo.py": FIRST_MOVE}) / "bo.py")
    assert (files_in(entrants["ana"]).keys(), entrants["bo"].id, skipped) == ({"ana.py", "ana.txt"}, "1", {})
    assert ("ana.zip" in entrants["ana"].notes[0], "bo_1_2_x.zip" in entrants["bo"].notes[0]) == (True, True)


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_a_zip_that_does_not_say_how_its_names_are_encoded(tmp_path, encoding):
    name = "donn\N{LATIN SMALL LETTER E WITH ACUTE}es.txt"
    stand_in = "x" * len(name.encode(encoding))
    data = zipped({"agent.py": "", stand_in: ""}).replace(stand_in.encode(), name.encode(encoding))
    assert name in files_in(read(lay_out(tmp_path, {"ana.zip": data}))[0]["ana"])


def with_password(data):
    index = data.index(b"PK\1\2") + 8
    return data[:index] + b"\1" + data[index + 1 :]


def understated(data):
    index = data.index(b"PK\1\2") + 24
    return data[:index] + (10).to_bytes(4, "little") + data[index + 4 :]


def nested(times):
    return zipped({"inner.zip": nested(times - 1)}) if times else zipped({"agent.py": ""})


BAD_ZIPS = {
    "parent": (zipped({"a/../../../out.py": ""}), "leads out"),
    "backslashes": (zipped({"..\\out.py": ""}), "leads out"),
    "absolute": (zipped({"/out.py": ""}), "leads out"),
    "drive": (zipped({"C:out.py": ""}), "leads out"),
    "large": (zipped({"agent.py": " " * (3 << 20)}), "limit of 2 MB"),
    "large in all": (zipped({f"{n}.zip": zipped({"data": " " * (1 << 20)}) for n in range(3)}), "limit of 2 MB"),
    "understated": (understated(zipped({"agent.py": " " * (3 << 20)})), "damaged"),
    "many": (zipped({f"{n}.py": "" for n in range(51)}), "limit of 50 files"),
    "long index": (zipped({f"venv/{n:01000}": "" for n in range(600)}), "list of files"),
    "deep": (zipped({"a/" * 40 + "agent.py": ""}), "nested deeper"),
    "nested": (nested(3), "zips are nested"),
    "password": (with_password(zipped({"agent.py": ""})), "password"),
    "bzip2": (zipped({"agent.py": ""}, zipfile.ZIP_BZIP2), "unusual method"),
    "file and folder": (zipped({"a": "", "a/agent.py": ""}), "cannot be unpacked"),
    "empty": (zipped({}), "empty"),
    "no zip": (b"", "not a zip"),
}


@pytest.mark.parametrize("kind", BAD_ZIPS)
def test_a_bad_zip_skips_only_its_student_and_leaves_nothing(tmp_path, home, monkeypatch, kind):
    monkeypatch.setattr(unpacking, "MAX_BYTES", 2 << 20)
    monkeypatch.setattr(unpacking, "MAX_FILES", 50)
    monkeypatch.setattr(copying, "MAX_INDEX_BYTES", 1 << 19)
    data, words = BAD_ZIPS[kind]
    entrants, skipped = read(lay_out(tmp_path, {"ana.zip": data, "bo.py": FIRST_MOVE}))
    assert (list(entrants), words in skipped["ana"]) == (["bo"], True), skipped
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["bo.py"]


def test_no_name_of_dots_leads_to_a_classmates_files(tmp_path):
    planted = {"download-0/bo.py": "planted"}
    files = {"ana.zip": zipped({"...zip": zipped(planted), "b.zip": zipped({})}), "bo.py": FIRST_MOVE}
    files["al_1_2_../download-0/bo.py"] = "planted"
    entrants, _ = read(lay_out(tmp_path, {"all.zip": zipped(files)}) / "all.zip")
    assert files_in(entrants["bo"]) == {"bo.py": FIRST_MOVE}


def test_a_zip_with_names_that_windows_forbids_is_read(tmp_path):
    files = {"agent.py": FIRST_MOVE, "aux.txt": "1", "why?.txt": "2", "notes./a|b": "3"}
    entrants, _ = read(lay_out(tmp_path, {"ana.zip": zipped(files)}))
    names = ["agent.py", "_aux.txt", "why_.txt", "notes_/a_b"] if IS_WINDOWS else files
    assert files_in(entrants["ana"]) == dict(zip(names, files.values(), strict=True))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux allows such names")
def test_any_file_name_makes_an_agent_word(tmp_path):
    entrants, _ = read(lay_out(tmp_path, {"caf\udce9.py": FIRST_MOVE, "ana/a.py:b\n.py": FIRST_MOVE}))
    assert {name: Path(entry.agent).name for name, entry in entrants.items()} == {
        "ana": "a.py_b_.py",
        "caf_": "caf_.py",
    }


def test_one_students_zip_or_folder_is_not_taken_for_a_class(tmp_path):
    files = {"agent.py": BY_HELPER, "helpers.py": "", "data/weights.json": ""}
    lay_out(tmp_path, {"ana.zip": zipped(files), "class/agent.py": FIRST_MOVE, "class/cy/bot.py": FIRST_MOVE})
    entrants, skipped = read(tmp_path / "ana.zip", lay_out(tmp_path / "bo", files), tmp_path / "class")
    assert (list(entrants), skipped) == (["agent", "ana", "bo", "cy"], {})
    assert files_in(entrants["ana"]) == files_in(entrants["bo"]) == files


def test_a_file_with_a_syntax_error_is_not_passed_over_in_silence(tmp_path):
    entrants, _ = read(lay_out(tmp_path, {"ana/bot.py": "def choose(:", "ana/scores.py": "def evaluate(game): ..."}))
    assert entrants["ana"].notes == ("Took scores.py for the agent, and not bot.py, which Python cannot read.",)


def test_an_agent_word_is_no_download(tmp_path):
    lay_out(tmp_path, {"ana.py": FIRST_MOVE})
    assert list(read(tmp_path, "mcts:eval=scores.py")[0]) == ["ana", "mcts:eval=scores.py"]


def test_no_link_is_followed(tmp_path, symlinks):
    answers = lay_out(tmp_path, {"answers.py": FIRST_MOVE}) / "answers.py"
    link = zipfile.ZipInfo("link.py")
    link.external_attr = stat.S_IFLNK << 16
    download = lay_out(tmp_path / "class", {"ana/agent.py": "", "bo.zip": zipped({"agent.py": "", link: str(answers)})})
    for name in ("ana/link.py", "cy.py"):
        (download / name).symlink_to(answers)
    entrants, skipped = read(download)
    assert [(files_in(each), "link.py" in each.notes[0]) for each in entrants.values()] == [
        ({"agent.py": ""}, True)
    ] * 2
    assert "link" in skipped["cy.py"]


def test_a_kept_submission_that_was_altered_is_unpacked_anew(tmp_path):
    before = read(lay_out(tmp_path, {"ana.py": FIRST_MOVE}))[0]["ana"]
    Path(before.agent).write_text("altered")
    assert (read(tmp_path)[0]["ana"], files_in(before)) == (before, {"ana.py": FIRST_MOVE})


@pytest.mark.parametrize(
    ("source", "call"),
    [
        ("import zeitnot as z\nz.analyse()", "zeitnot.analyse in helpers.py, line 2"),
        ("from zeitnot import Analyser as A\n\nA()", "zeitnot.Analyser in helpers.py, line 3"),
        ("from zeitnot import *\nsolve()", "zeitnot.solve in"),
        ("from zeitnot.bot.search.alphabeta.search import AlphaBeta\nAlphaBeta()", "zeitnot.bot.search in"),
        ("import zeitnot.games.othello.solver as s\ns.Solver", "zeitnot.games.othello.solver in"),
        ("__import__('zeitnot.bot.search.minimax')", "'zeitnot.bot.search.minimax' in"),
        ("def evaluate(board):\n    return board.evaluate()", "board.evaluate() in"),
        ("from zeitnot import Othello, match\nif __name__ == '__main__':\n    match()", None),
        ("import numpy\nfrom zeitnot import Game\ndef solve(game): return numpy.linalg.solve(game.board())", None),
    ],
)
def test_calls_of_our_searches_are_found(tmp_path, source, call):
    lay_out(tmp_path, {"agent.py": BY_HELPER, "helpers.py": source, "try_it.py": "import zeitnot\nzeitnot.match()"})
    assert [found[: len(call or "")] for found in calls_of_ours(str(tmp_path / "agent.py"), None)] == [call] * bool(
        call
    )


def test_the_method_is_the_one_that_would_play(tmp_path):
    lay_out(tmp_path, {"a.py": "def evaluate(game): ...\nclass Agent:\n    def choose(self, game, seconds): ..."})
    assert agent_method(tmp_path / "a.py") == "choose"


@pytest.mark.parametrize("first", ["greedy", "solution.py"])
def test_the_first_agent_of_a_gauntlet_stays_first(tmp_path, monkeypatch, first):
    monkeypatch.chdir(lay_out(tmp_path, {"solution.py": FIRST_MOVE, "class/ana.py": FIRST_MOVE}))
    assert read_lineup([first, "class"], (), True, None, (), is_gauntlet=True).names == [first, "ana"]


def test_a_forgotten_flag_or_a_mistyped_folder_is_named(tmp_path):
    with pytest.raises(ValueError, match="needs --submissions"):
        read_lineup("all.zip", (), False, None, ())
    with pytest.raises(ValueError, match=r"no file or folder .*laet"):
        read(lay_out(tmp_path, {"ana.py": FIRST_MOVE}), f"{tmp_path}/laet/")


@pytest.mark.parametrize("typed", ["lee", "Lee"])
def test_a_mended_file_keeps_the_sites_name_id_and_late_mark(tmp_path, typed):
    lay_out(tmp_path, {"class/lee_LATE_11_55_agent.py": "def choose(:", f"late/{typed}.py": FIRST_MOVE})
    (stored,) = read(tmp_path / "class")[0].values()
    contest = StoredContest(rules={"against": ["random"]}, seed=1, entries=[StoredEntry.of(stored, "lee")])
    lay_out(tmp_path, {"marks/contest.json": contest.as_text()})
    earlier = EarlierRun(tmp_path / "marks", contest.rules, None, fresh=False)
    (alone,) = earlier.join(read_lineup(tmp_path / "late", (), True, None, ())).entrants
    (beside,) = read(tmp_path / "class", tmp_path / "late")[0].values()
    assert (alone.name, alone.id, alone.is_late) == (beside.name, beside.id, beside.is_late) == ("lee", "11", True)
