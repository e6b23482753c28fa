import json
import re
import subprocess
import sys

import pytest

from tests.support.commands import write
from zeitnot.bot.cli.main import _expand_wildcards, main
from zeitnot.games.loading import quoting
from zeitnot.games.loading.quoting import quote_all, zeitnot_command

AWKWARD = [
    "f5 d6",
    "go:size=9,komi=7.5",
    r"C:\Users\O'Brien\my agent.py",
    "a folder\\",
    r'uci:"C:\Program Files\x.exe" -n;Hash=8',
    '{"a": "b\\"&c"}',
    "a&b|c<d>e^f(g)",
    "$HOME`x`",
    "games.pgn#2@14",
    "50%",
    "-a.b",
    "",
]


def test_this_systems_shell_reads_the_words_back(tmp_path):
    echo = [sys.executable, "-S", write(tmp_path, "import json, sys; print(json.dumps(sys.argv[1:]))")]
    assert json.loads(subprocess.check_output(quote_all(echo + AWKWARD), shell=True)) == AWKWARD


@pytest.mark.parametrize(
    ("words", "command"),
    [
        (["check", r"C:\bots\mine.py", "--seed", -3], r"zeitnot check C:\bots\mine.py --seed -3"),
        (["--moves", "f5 d6", "a,b", "1@2", "-a.b", "it's"], """zeitnot --moves "f5 d6" "a,b" "1@2" "-a.b" "it's\""""),
        (['uci:"a b"', "", "a b\\"], 'zeitnot --escaped "uci:{22}a b{22}" "{}" "a b{5c}"'),
        (["$x", "%PATH%\n", "{22}"], 'zeitnot --escaped "{24}x" "{25}PATH{25}{a}" "{7b}22}"'),
    ],
)
def test_a_command_for_both_of_windows_shells(words, command, monkeypatch):
    monkeypatch.setattr(quoting, "IS_FOR_WINDOWS", True)
    assert zeitnot_command(*words) == command


def test_an_escaped_command_is_read_back(monkeypatch):
    monkeypatch.setattr(quoting, "IS_FOR_WINDOWS", True)
    words = [*AWKWARD, "{22}", "two\nlines", "\u201c"]
    between_quotes = [word.strip('"') for word in re.findall(r'"[^"]*"|\S+', zeitnot_command("perft", *words))]
    with main.make_context("zeitnot", between_quotes[1:]) as context:
        assert context.args == words


def test_on_windows_wildcards_are_expanded_and_nothing_else(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("b.py", "a.py", "[a].txt", "a.txt"):
        write(tmp_path, "", name)
    kept = ["$PATH", "%%", "[a].txt", "*.none"]
    assert _expand_wildcards(["*.py", "[a].tx?", *kept]) == ["a.py", "b.py", "[a].txt", *kept]
