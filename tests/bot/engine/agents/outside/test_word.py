"""An engine's command as it is written on Windows."""

import shlex

import pytest

from zeitnot.bot.engine.agents.outside import word
from zeitnot.bot.engine.agents.outside.word import EngineWord

AWKWARD = [r"C:\Users\O'Brien\a b.exe", 'say "x;y"', "'", "", "end\\"]


@pytest.fixture(autouse=True)
def for_windows(monkeypatch):
    monkeypatch.setattr(word, "IS_FOR_WINDOWS", True)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"C:\engines\new.exe -w \\host\share\net.bin", [r"C:\engines\new.exe", "-w", r"\\host\share\net.bin"]),
        (r'"C:\Program Files\a.exe" "\\host\a;b\"', [r"C:\Program Files\a.exe", "\\\\host\\a;b\\"]),
        (r"'C:\Program Files\a.exe' --name='x y'", [r"C:\Program Files\a.exe", "--name=x y"]),
        (r"C:\O'Brien\a.exe C:\O'Brien\net.bin", [r"C:\O'Brien\a.exe", r"C:\O'Brien\net.bin"]),
        ("a.exe C:\\nets\\", ["a.exe", "C:\\nets\\"]),
        (shlex.join(AWKWARD), AWKWARD),  # as a scratch copy writes its word
    ],
)
def test_a_backslash_is_an_ordinary_character(command, words):
    parsed = EngineWord.parse(f"uci:{command};Hash=8")
    assert (parsed.words(), parsed.options) == (words, {"Hash": "8"})


def test_a_quote_that_is_left_open_is_refused():
    with pytest.raises(ValueError, match="No closing quotation"):
        EngineWord.parse(r'uci:"C:\Program Files\a.exe').words()
