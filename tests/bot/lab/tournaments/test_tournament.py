import csv
import itertools
import json
import random
import sys
from pathlib import Path

import pytest

import zeitnot
from tests.support.commands import run, write
from zeitnot.bot.formats.files import read_games
from zeitnot.bot.lab.tournaments import pairings
from zeitnot.bot.lab.tournaments.entrants import read_entries
from zeitnot.bot.lab.tournaments.standings import Crosstable, as_csv

FIRST_MOVE = "def choose(game, seconds):\n    return game.legal_moves()[0]\n"
# By file: its source, the kind of its fault, and words that the table must have for it.
FAULTY = {
    "syntax.py": ("def choose(:\n", "broken", "line 1: SyntaxError"),
    "endless_import.py": ("import time\ntime.sleep(1e6)\n", "broken", "still loading"),
    "exits_at_once.py": ("import sys\nsys.exit(0)\n", "broken", "exits when imported"),
    "endless_loop.py": ("def choose(game, seconds):\n    while True: pass\n", "late", "no answer"),
    "hog.py": (
        "kept = []\ndef choose(game, seconds):\n    while True: kept.append(bytes(200_000))\n",
        "memory",
        "out of memory",
    ),
    "flood.py": (f"print('x' * 3_000_000)\n{FIRST_MOVE}", "flood", "print flood"),
    "exits.py": ("import sys\ndef choose(game, seconds):\n    sys.exit(3)\n", "crash", "SystemExit"),
    "dies.py": ("import os\ndef choose(game, seconds):\n    os._exit(7)\n", "crash", "exited with code 7"),
    "illegal.py": ("def choose(game, seconds):\n    return '=2+2'\n", "illegal", "illegal move"),
}
if sys.platform != "linux":  # the only system that limits a process's memory
    del FAULTY["hog.py"]


def test_a_folder_with_every_kind_of_fault_gives_a_full_table(tmp_path, size):
    for name, (source, _, _) in FAULTY.items():
        write(tmp_path, source, name)
    sound = ["=1+1.py", *(f"student{number}.py" for number in range(size(0, soak=30)))]
    for name in [*sound, "_helper.py"]:
        write(tmp_path, FIRST_MOVE, name)
    # The small field is a gauntlet, as each fault costs a new process.
    field = size(["--format", "gauntlet", "--games", 1, "--load-time", 4], soak=[])
    done = run("tournament", tmp_path, "--game", "tictactoe", "--memory", 96, *field, "--json")
    assert (done.returncode, len(done.stderr) < 20_000) == (0, True), done.stderr[-2000:]

    result = json.loads(done.stdout)
    rows = {row["name"]: row for row in result["standings"]}
    assert rows.keys() == {*FAULTY, *sound}
    assert sum(row["games"] for row in rows.values()) == 2 * result["games"] == 2 * len(read_games(result["saved"]))
    assert result["games"] == size(len(FAULTY), soak=len(rows) * (len(rows) - 1))
    assert not any(rows[name]["faults"] for name in sound)
    with Path(result["csv"]).open(newline="") as file:
        lines = list(csv.reader(file))
    assert not [cell for line in lines for cell in line if cell.startswith(("=", "+", "-", "@"))]
    assert "'=1+1.py" in lines[0]
    faults = {line[1]: line[lines[0].index("faults")] for line in lines}
    for name, (_, kind, words) in FAULTY.items():
        assert [fault["kind"] for fault in rows[name]["faults"]] == [kind]
        assert words in faults[name]
    assert rows["syntax.py"]["points"] == 0
    assert rows["flood.py"]["fallback_moves"] == rows["flood.py"]["time_losses"] == 0
    assert rows["endless_loop.py"]["time_losses"] > 0


def test_swiss_with_a_bye_and_two_broken_files(tmp_path):
    broken = [write(tmp_path, "1 / 0", name) for name in ("a.py", "b.py")]
    result = zeitnot.tournament([*broken, "greedy"], "tictactoe", format="swiss", rounds=3, workers=1)
    table = [(row.rank, row.name, row.points, row.byes, row.losses, row.against) for row in result.standings]
    assert table == [
        (1, "greedy", 6, 1, 0, [None, 2, 2]),
        (2, "a.py", 2, 1, 4, [0, None, 0]),
        (2, "b.py", 2, 1, 4, [0, 0, None]),
    ]


def test_a_dry_run_estimates_and_plays_nothing(home):
    result = zeitnot.tournament(["random"] * 5, "othello", time="30", workers=1, dry_run=True)
    assert result == {"format": "round-robin", "entrants": 5, "games": 20, "estimated_seconds": 20 * 60}
    assert not list(home.iterdir())


@pytest.mark.parametrize(
    ("agents", "options", "cause"),
    [
        (["random"], {}, "from 2 to"),
        (["random", "nowhere.py"], {}, "there is no file nowhere.py"),
        (["random", "randm"], {}, "did you mean random"),
        (["random", "random"], {"memory": 1}, "memory must be"),
        (["random", "random"], {"csv": "no/such/folder.csv"}, "cannot write"),
    ],
)
def test_the_organisers_mistakes_are_refused(agents, options, cause):
    with pytest.raises(ValueError, match=cause):
        zeitnot.tournament(agents, "tictactoe", **options)


def test_names_are_told_apart(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        write(tmp_path / folder, "", "bot.py")
    game = Path(write(tmp_path / "a", "", "game.py"))
    names = [entry.name for entry in read_entries([tmp_path / "a", tmp_path / "b", "random", "random"], game)]
    assert names == [str(tmp_path / "a/bot.py"), str(tmp_path / "b/bot.py"), "random", "random (2)"]


def test_no_name_is_a_formula():
    names = ["=1", "+1", "-1", "@a", " =1", "\N{FULLWIDTH EQUALS SIGN}1"]
    header = next(csv.reader(as_csv(Crosstable(names, 2).rows()).splitlines()))
    assert header[11:19] == ["faults", *(f"'{name}" for name in names), "score"]


@pytest.mark.parametrize("entrants", [2, 5, 8])
def test_a_round_robin_pairs_everyone_once_and_shares_the_first_seat(entrants):
    paired = pairings.round_robin(entrants)
    assert sorted(tuple(sorted(pair)) for pair in paired) == list(itertools.combinations(range(entrants), 2))
    firsts = [sum(pair[0] == entrant for pair in paired) for entrant in range(entrants)]
    assert max(firsts) - min(firsts) <= 1


@pytest.mark.parametrize("entrants", [9, 40, 301])
def test_swiss_has_no_rematch_and_no_second_bye(entrants):
    met, byes, rng = set(), set(), random.Random(0)
    for _ in range(pairings.usual_swiss_rounds(entrants)):
        ranking = sorted(range(entrants), key=lambda entrant: entrant + rng.random() * 3)
        paired, bye = pairings.swiss_round(ranking, met, byes)
        assert sorted([*itertools.chain(*paired), *([bye] if entrants % 2 else [])]) == list(range(entrants))
        assert bye is None or bye not in byes
        assert not met & set(map(frozenset, paired))
        met |= set(map(frozenset, paired))
        byes.add(bye)
