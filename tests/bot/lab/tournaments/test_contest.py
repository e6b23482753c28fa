"""A class's contest from its download to its report, with real workers."""

import csv
import json
import re
import shutil
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote

import pytest

import zeitnot
from tests.support.commands import run
from tests.support.downloads import BROKEN, FIRST_MOVE, MESSY_CLASS, PLAYS, SKIPPED, files_of_class, lay_out
from tests.support.markup import HOSTILE
from tests.support.processes import IS_WINDOWS
from zeitnot.bot.lab.tournaments.report.folder import report_path
from zeitnot.bot.lab.tournaments.report.names import new_folder_name

QUICK = {"game": "tictactoe", "submissions": True, "workers": 1}
# Windows allows no angle bracket or double quote in a file's name.
MARKUP_NAME = "=&lt;img src=x onerror='alert(1)'&gt;" if IS_WINDOWS else '=<img src=x onerror="alert(1)">'
# It notes each time that it is imported, outside its scratch copy.
NOTING = "with open({!r}, 'a') as file: print({!r}, file=file)\n" + FIRST_MOVE
TALKATIVE = f"""import helpers

def choose(game, seconds):
    print({HOSTILE!r}, "said by " + "ana")
    return helpers.best(game)
"""


class PageReader(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.update([tag, *(name for name, _ in attributes)])
        self.links += [unquote(value) for name, value in attributes if name == "href" and value[0] != "#"]

    def handle_data(self, data):
        self.text += data


def marks(report):
    with (report / "results.csv").open(newline="", encoding="utf-8-sig") as file:
        return {row["name"]: row for row in csv.DictReader(file)}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_messy_download_goes_through_one_command(tmp_path, size):
    students = size(["cy", "dee", "gus", "jo", "leemia"], soak=list(MESSY_CLASS))
    download = lay_out(tmp_path / "class", files_of_class(students) | {"ada.py": FIRST_MOVE} | {"base.py": FIRST_MOVE})
    options = ["--against", download / "base.py", *size([], soak=["--report", tmp_path / "report"])]
    done = run("tournament", download, "--submissions", "--game", "tictactoe", *options, "--json")
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    fates = [(row["name"], SKIPPED) for row in result["skipped"]]
    for row in result["standings"]:
        fates.append((row["name"], BROKEN if "broken" in [fault["kind"] for fault in row["faults"]] else PLAYS))
    strays = [(name, SKIPPED) for name in ("__MACOSX", ".DS_Store", "base.py")]
    assert sorted(fates) == sorted([*strays, *((name, MESSY_CLASS[name][0]) for name in {"ada", *students})])
    # Each got its own helpers.py, and its own data.
    scores = {row["name"]: row["against"] for row in result["standings"]}
    assert scores["ada"] == scores["leemia"] == [1]
    last_moves = {}
    for record in zeitnot.read_games(result["saved"]):
        for seat, player in enumerate(record.players):
            ply = len(record.moves) - 1 - (len(record.moves) - 1 - seat) % 2
            if player in ("cy", "dee", "leemia") and len(legal := record.replay(ply).legal_moves()) > 1:
                last_moves[player] = legal.index(record.moves[ply]) > 0
    assert last_moves == {"cy": True, "dee": True, "leemia": False}


def test_a_round_robins_openings_vary_and_a_broken_entrant_gives_nothing(tmp_path):
    lay_out(tmp_path, {"a.py": FIRST_MOVE, "b.py": FIRST_MOVE, "broken.py": "def choose(:"})
    result = zeitnot.tournament([tmp_path, "random"], **QUICK | {"game": "connect4"}, opening_plies=4, seed=1)
    openings = defaultdict(set)
    for record in result.records:
        openings[record.moves[:4]].add(frozenset(record.players))
    assert [len(pairings) for pairings in openings.values()] == [1] * 6
    assert sum(row.points for row in result.standings) == 6
    assert [(row.games, row.elo is None) for row in result.standings] == [(4, False)] * 3 + [(6, True)]


def test_a_dry_run_tells_who_is_broken(tmp_path, home):
    files = {
        "a.py": "def evaluate(game):\n    return game.evaluate() * float('nan')",
        "b.py": "choose = 1\n1 / 0",
        "c.pdf": "",
    }
    done = run("tournament", lay_out(tmp_path, files), "--submissions", "--game", "tictactoe", "--dry-run")
    for words in (
        "a: The evaluation returned NaN",
        "game.evaluate() in a.py, line 2",
        "b.py, line 2: Zero",
        "Skipped c",
    ):
        assert words in done.stdout, done.stderr
    assert [path.name for path in home.iterdir()] == ["submissions"]


@pytest.fixture(scope="module")
def round_robin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("round_robin")
    files = {
        "ana/agent.py": TALKATIVE,
        "ana/helpers.py": "def best(game):\n    raise ValueError('raised by ' + 'ana')\n",
        f"{MARKUP_NAME}.py": "print('said by ' + 'the other')\n" + FIRST_MOVE,
        "torn.zip": "PK",
    }
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ZEITNOT_HOME", str(folder / "home"))
        zeitnot.tournament(lay_out(folder / "class", files), **QUICK, report=folder / "report")
    return folder / "report"


def test_a_students_folder_has_all_of_theirs_and_nothing_of_anothers(round_robin):
    page = PageReader(round_robin / "ana/index.html")
    for words in (
        "helpers.py, line 2: ValueError: raised by ana",
        HOSTILE,
        "Classmate 1",
        "While checking choose",
        "longest",
    ):
        assert words in page.text
    ana, other = (
        b"".join(contents(round_robin / marks(round_robin)[name]["folder"].lstrip("'")).values())
        for name in ("ana", f"'{MARKUP_NAME}")
    )
    assert (b"said by ana" in ana, b"said by the other" in other) == (True, True)
    assert not re.search(rb"the other|=(&amp;lt;|&lt;|<)img", ana)
    assert not re.search(rb"\bana\b|helpers|ValueError", other)
    assert str(round_robin.parent).encode() not in ana + other
    assert zeitnot.why(f"{round_robin}/ana/games.txt#1").cause == "agent"


def test_every_page_stands_alone_and_text_stays_text(round_robin):
    pages = list(round_robin.rglob("*.html"))
    assert len(pages) == 1 + 3 + 2 * 2
    for path in pages:
        page, top = PageReader(path), round_robin / path.relative_to(round_robin).parts[0]
        assert not page.tags & {"script", "onerror", "link"}
        for target in (path.parent.joinpath(link).resolve() for link in page.links):
            assert (target.is_file(), top.is_file() or target.is_relative_to(top)) == (True, True)
    assert MARKUP_NAME in PageReader(round_robin / "index.html").text
    rows = marks(round_robin)
    assert {name: row["score"] for name, row in rows.items()} == {f"'{MARKUP_NAME}": "1.0", "ana": "0.0", "torn": ""}
    assert "damaged" in rows["torn"]["problem"]


def test_a_late_or_mended_entry_plays_only_its_own_games(tmp_path, size):
    count, imported, report = size(1, soak=30), tmp_path / "imported", tmp_path / "report"
    files = {f"s{number}.py": NOTING.format(str(imported), number) for number in range(count)}
    download = lay_out(tmp_path / "class", files | {"mended_7_8_bot.py": "def choose(:"})
    options = QUICK | {"against": ["random"], "games": 8, "report": report}
    zeitnot.tournament(download, **options)
    (report / "s0/mark.txt").write_text("A")
    before, marks_before = contents(report / "s0"), marks(report)
    assert marks_before["mended"]["score against random"] == "0.0"

    imported.unlink()
    late = {f"{name}.py": NOTING.format(str(imported), name) for name in size(["mended"], soak=["mended", "late"])}
    result = zeitnot.tournament(lay_out(download, late), **options)
    assert {f"{name}.py" for name in imported.read_text().split()} == late.keys()
    assert (result.resumed, result.games) == (8 * count, 8 * (count + len(late)))
    assert (contents(report / "s0"), marks(report)["mended"]["id"]) == (before, "7")
    assert marks(report)["s0"]["elo_low"] == marks_before["s0"]["elo_low"]
    # The same code gets the same games, whenever it enters, even from a baseline that plays at random.
    games = defaultdict(list)
    for record in result.records:
        games[next(name for name in record.players if name not in options["against"])].append(record.moves)
    assert (games["mended"], len(set(games["s0"]))) == (games["s0"], 8)

    # Who is not given again stays, until their folder is deleted.
    imported.unlink()
    assert zeitnot.tournament(download / "mended.py", **options).entrants == result.entrants
    shutil.rmtree(report / "s0")
    assert "s0" not in [row.name for row in zeitnot.tournament(download / "mended.py", **options).standings]
    assert zeitnot.tournament(download, **options).resumed == result.games
    assert not imported.exists()

    before = contents(report)
    for change, cause in [
        ({"games": 2}, "games was 8, and is now 2"),
        ({"seed": -1}, "seed was"),
        ({"time": 1}, "time"),
    ]:
        with pytest.raises(ValueError, match=cause):
            zeitnot.tournament(download, **options | change)
    assert contents(report) == before


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        (None, "not empty"),
        ('{"zeitnot_report": 2}', "newer zeitnot"),
        ('{"zeitnot_report": 1, "rules"', "cannot read"),
        ('{"rules": {}, "seed": 1, "entries": [{"name": "a", "folder": "../a"}]}', "not the name"),
    ],
)
def test_a_folder_that_is_no_report_is_left_alone(tmp_path, stored, cause):
    before = contents(lay_out(tmp_path, {"index.html": "mine"} | ({"contest.json": stored} if stored else {})))
    with pytest.raises(ValueError, match=cause):
        zeitnot.tournament(["random", "greedy"], "tictactoe", report=tmp_path)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        (["random", "greedy"], {"submissions": True}, "needs a folder or a .zip"),
        ("nowhere.zip", {"submissions": True}, "there is no file or folder nowhere.zip"),
        ("random", {"against": "greedy", "format": "swiss"}, "cannot be swiss"),
        ("random", {"against": "nowhere.py"}, "there is no file"),
        ([], {"against": "greedy"}, "from 1 to"),
    ],
)
def test_the_teachers_mistakes_are_refused(agents, options, cause):
    with pytest.raises(ValueError, match=cause):
        zeitnot.tournament(agents, "tictactoe", **options)


def test_every_name_gets_a_folder_of_its_own():
    taken = {}
    for name in ["Ana", "ana", "..", "a/b", "a_b", "index.html", "NUL", "\N{SNOWMAN}" * 200, "\N{SNOWMAN}" * 201]:
        folder = new_folder_name(name, taken)
        assert (Path(folder).name, len(folder.encode()) < 256) == (folder, True)
        taken[folder.casefold()] = folder
    assert list(taken.values())[:7] == ["Ana", "ana (2)", "__", "a_b", "a_b (2)", "_index.html", "_NUL"]


def test_what_an_unfinished_run_left_in_the_report_does_not_block_the_next(tmp_path):
    lay_out(tmp_path, {"logs/ana.log": "", "games.txt.partial": ""})
    assert report_path(tmp_path, [tmp_path / "logs", tmp_path / "games.txt"]) == tmp_path
    with pytest.raises(ValueError, match="not empty"):
        report_path(tmp_path, [tmp_path / "logs"])
