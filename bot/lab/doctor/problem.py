"""Something amiss, with its remedy."""

import sys

from zeitnot.bot.support.result import Result
from zeitnot.games.loading.quoting import quote_all


class InstallationProblem(Result):
    kind: str  # a word that programs can test for
    message: str
    advice: str


def pip_command(*arguments: str) -> str:
    """It names this Python, since the `pip` on PATH often belongs to another."""
    return quote_all([sys.executable, "-m", "pip", *arguments])
