"""`zeitnot init`. The file is made from the sections' models, so it cannot fall behind them."""

import json
import os

import click

from zeitnot.bot.cli.options import json_option, report
from zeitnot.bot.cli.score_notes import usual_resign_score
from zeitnot.bot.ladders.registry import LADDERS, ladder_kind
from zeitnot.bot.player.config import DEFAULT_GAME, section_models
from zeitnot.bot.settings.file import VERSION
from zeitnot.bot.support.output_files import write_file
from zeitnot.bot.support.result import Result
from zeitnot.games.loading.quoting import zeitnot_command
from zeitnot.games.loading.spec import parse_game
from zeitnot.games.loading.text_files import StrPath, typed_path

GO_KEYS = ("rank", "periods", "board_sizes", "max_handicap", "max_rated_handicap", "komi", "lines", "score")
# What is shown for the keys that are off by default.
EXAMPLES: dict[str, object] = {
    "play.time": "180+2",
    "play.name": "my-bot",
    "play.games": 100,
    "play.workers": 2,
    "play.seed": 1,
    "play.health_file": "alive",
    "policy.per_opponent": 1,
    "policy.max_think": 30,
    "rating": [0, 2500],
    "policy.by_speed": {"blitz": {"concurrency": 1, "move_time": [1, 10]}},
    "rating_difference": 300,
    "policy.rank": ["30k", "5d"],
    "policy.max_rated_handicap": 0,
    "policy.draw_score": 0,
    "policy.offer_draw_score": 0,
    "policy.offer_draw_pieces": 10,
    "records.folder": "games",
    "records.keep_days": 365,
    "times": ["180+2", "300+3"],
    "book.files": ["openings.txt"],
    "book.polyglot_keys": "book_format.html",
    "mqtt.url": "mqtt://127.0.0.1",
    "mqtt.name": "my-bot",
    "mqtt.username": "bots",
    "password_file": "mqtt-password.txt",
    "token_file": "token.txt",
    "tls_ca": "ca.pem",
}


@click.command("init")
@click.argument("name", metavar="[LADDER]", required=False)
@click.option("--ladder", help=f"The same as LADDER: {', '.join(LADDERS)}.  [default: zeitnot]")
@click.option("-o", "--output", default="zeitnot.toml", show_default=True, metavar="FILE", help="- prints it.")
@click.option("--force", is_flag=True, help="Overwrite the file if it is there.")
@json_option
def command(name: str | None, ladder: str | None, output: str, force: bool, as_json: bool) -> None:
    """Write a commented configuration file for a ladder."""
    ladder = (name or ladder or "zeitnot").lower()
    if output == "-":
        text = template(ladder)
        report({"ladder": ladder, "text": text}, text.rstrip(), as_json)
        return
    report(
        init(ladder, output=output, force=force),
        f"Wrote {output}. Edit it, then run: {zeitnot_command('check', output)}",
        as_json,
    )


def init(ladder: str = "zeitnot", *, output: StrPath = "zeitnot.toml", force: bool = False) -> Result:
    """Write a commented configuration file for the ladder."""
    refusal = "" if force else f"{output} exists already: choose another with --output, or give --force"
    write_file(typed_path(output), template(ladder.lower()), if_exists=refusal)
    return Result(ladder=ladder.lower(), path=os.fspath(output))


def template(ladder: str) -> str:
    kind = ladder_kind(ladder)
    examples = EXAMPLES | {"play.url": kind.example_url, "play.game": list(kind.games) or DEFAULT_GAME}
    resign_scores = {usual_resign_score(parse_game(game)) for game in kind.games or [DEFAULT_GAME]}
    examples["policy.resign_score"] = resign_scores.pop() if len(resign_scores) == 1 else "auto"
    # A public server's URL stays a comment, so that nothing reaches it by accident.
    chosen = {"play.ladder": ladder} | ({} if kind.needs_secret else {"play.url": kind.example_url})
    chosen |= {"play.name": "my-bot"} if kind.needs_name else {}
    lines = [
        "# Test this file with `zeitnot check FILE`, and run it with `zeitnot play --config FILE`.",
        f"# The token never goes here. Put it in the environment as {kind.secret}, or see token_file.",
        "# A key behind a # shows its default, or an example. Paths start from this file's folder.",
        f"version = {VERSION}",
    ]
    for section, model in section_models().items():
        if (section in LADDERS and section != ladder) or (section == "chat" and not kind.has_chat):
            continue
        lines += ["", f"[{section}]"]
        for key, field in model.model_fields.items():
            if key in GO_KEYS and "go" not in kind.games:
                continue
            path, default = f"{section}.{key}", field.get_default(call_default_factory=True)
            example = examples.get(path, examples.get(key))
            value = chosen.get(path, default if example is None else example)
            shown = "..." if value is None else _as_toml(value)
            lines += ["", f"# {field.description}", f"{key} = {shown}" if path in chosen else f"#{key} = {shown}"]
    return "\n".join(lines) + "\n"


def _as_toml(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_as_toml(inner)}' for key, inner in value.items())} }}"
    return json.dumps(value, default=str)
