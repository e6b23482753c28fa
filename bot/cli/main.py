"""The `zeitnot` command."""

import atexit
import errno
import gc
import glob
import importlib
import io
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from zeitnot.bot.cli.logs import flush_logs, log_to_stderr
from zeitnot.bot.settings.secrets import redact
from zeitnot.games.loading.blame import blame_file
from zeitnot.games.loading.quoting import ESCAPED, unescape

# Each is the module of that name in `commands`, which defines `command`. It is imported only when it is used.
COMMANDS = (
    "demo",
    "serve",
    "admin",
    "play",
    "init",
    "new",
    "check",
    "watch",
    "upgrade",
    "analyse",
    "solve",
    "perft",
    "match",
    "tournament",
    "suite",
    "games",
    "why",
    "view",
    "tree",
    "train",
    "tune",
    "uci",
    "gtp",
    "doctor",
)
BAD_INPUT = 2
INTERRUPTED = 130

logger = logging.getLogger(__name__)


class Commands(click.Group):
    def main(self, args: Sequence[str] | None = None, *others: Any, **options: Any) -> Any:
        if args is None and sys.platform == "win32":
            args = _expand_wildcards(sys.argv[1:])
        return super().main(args, *others, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        return super().parse_args(ctx, list(map(unescape, args[1:])) if args[:1] == [ESCAPED] else args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = "analyse" if cmd_name == "analyze" else cmd_name
        return importlib.import_module(f"zeitnot.bot.cli.commands.{name}").command if name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Exception as error:
            cause = blame_file(error)
            is_full_disk = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
            if cause is None and not isinstance(error, ValueError) and not is_full_disk:
                raise
            logger.debug("Where the error arose:", exc_info=True)
            flush_logs()
            click.echo(redact(f"Error: {cause or error}"), err=True)
            ctx.exit(getattr(error, "exit_code", BAD_INPUT))
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


def _expand_wildcards(words: list[str]) -> list[str]:
    """Windows' shells leave that to us. Click would also expand `$NAME`, `%%` and `[ab]`, in a position or a path."""
    expanded = []
    for word in words:
        pattern = os.path.expanduser(word.replace("[", "[[]"))  # noqa: PTH111
        found = glob.glob(pattern) if "*" in word or "?" in word else []  # noqa: PTH207
        expanded += sorted(found) or [word]
    return expanded


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120})
@click.option("-v", "--verbose", is_flag=True, help="Log every move, and the traceback of an error.")
@click.option("-q", "--quiet", is_flag=True, help="Log only warnings and errors.")
@click.version_option(package_name="zeitnot")
def main(verbose: bool, quiet: bool) -> None:
    """Write game bots, test them, and play them against the clock."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    log_to_stderr(logging.DEBUG if verbose else logging.WARNING if quiet else logging.INFO)
    atexit.register(gc.freeze)  # Python's last collection of garbage would take a fifth of a short command's time
