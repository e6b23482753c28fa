"""The agent `human`."""

import io
import json
import os
import subprocess

import pytest

import zeitnot
from tests.support.commands import ZEITNOT
from tests.support.scripted_ladder import scripted, snapshot


@pytest.fixture
def type_in(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def test_two_people_play_from_the_start_and_see_every_position():
    words = [*ZEITNOT, "match", "human", "Human", "--game", "tictactoe", "--json"]
    done = subprocess.run(words, input=b"a1\r\nz9\n A2 \n\nb1\nb2\nc1\n", capture_output=True)
    shown = done.stderr.decode().replace(os.linesep, "\n")
    result = json.loads(done.stdout)
    assert (result["games"], result["wins"], result["moves"]) == (1, 1, 3)
    assert shown.count("That is no legal move") == 2
    assert shown.endswith("1 X X X\n2 O O -\n3 - - -\nhuman wins.\n")


def test_chess_is_read_as_people_write_it_and_a_person_may_resign(type_in):
    type_in("Nf3", "e7e5", "resign")
    (record,) = zeitnot.match("human", "human", zeitnot.Chess).records
    assert (record.moves, record.result, record.reason) == (("g1f3", "e7e5"), -1, "resign")


def test_a_person_sees_only_their_own_cards(type_in, capsys):
    type_in("resign")
    (record,) = zeitnot.match("human", "random", "leduc", seed=1).records
    shown, dealt = capsys.readouterr().err, record.replay(2)
    assert dealt.view(0) in shown
    assert record.moves[1] not in shown


def test_the_end_of_input_is_an_error(type_in):
    type_in()
    with pytest.raises(ValueError, match="no more input"):
        zeitnot.match("random", "human", "tictactoe")


async def test_a_person_plays_on_a_ladder(type_in):
    type_in("F5")
    async with scripted("human") as (ladder, player, _):
        player.on_snapshot(snapshot())
        assert await ladder.next_call() == ("move", "m", 0, "f5")


def test_where_no_person_can_be_asked():
    with pytest.raises(ValueError, match="only in match, tournament and play"):
        zeitnot.analyse("othello", "human")
    with pytest.raises(ValueError, match="on a cluster"):
        zeitnot.match("human", "random", cluster="tcp://127.0.0.1:1")
