"""`zeitnot new`."""

import click

from zeitnot.bot.cli.options import game_option, json_option, report
from zeitnot.bot.lab.new_file import DEFAULT_FILES, new
from zeitnot.games.loading.quoting import zeitnot_command

ARRAY_HINT = (
    "This game runs as Python. For one that is compiled, and far faster to search: zeitnot new game --array FILE"
)


@click.command("new")
@click.argument("words", nargs=-1, metavar="[agent|game] [FILE]")
@game_option
@click.option("--choose", is_flag=True, help="Write a whole agent, and not an evaluation for the built-in search.")
@click.option("--estimate", is_flag=True, help="Write an evaluation that is compiled: estimate(state).")
@click.option("--array", is_flag=True, help="Write a game that is compiled: an ArrayGame.")
@json_option
def command(words: tuple[str, ...], game: str, choose: bool, estimate: bool, array: bool, as_json: bool) -> None:
    """Write a working agent or game to start from. By default that is an agent, in mine.py."""
    kind, *names = words if words and words[0] in DEFAULT_FILES else ("agent", *words)
    if len(names) > 1:
        raise ValueError(f"give agent or game, and then one file, not {' '.join(words)!r}")
    written = new(
        "game" if kind == "game" else "agent", *names, game=game, choose=choose, estimate=estimate, array=array
    )
    path = written.path
    steps = [["check", path, "--game", game], ["match", path, "random", "--game", game]]
    if kind == "game":
        steps = [["check", path], ["match", "default", "random", "--game", path]]
    text = "\n".join([f"Wrote {path}. Next:", *(f"  {zeitnot_command(*step)}" for step in steps)])
    if kind == "game" and not array:
        text += f"\n{ARRAY_HINT}"
    report(written, text, as_json)
