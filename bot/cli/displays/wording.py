"""How the commands put results into words."""

from zeitnot.bot.support.summary import Summary
from zeitnot.bot.support.text import plural


def describe_summary(summary: Summary) -> str:
    return (
        f"{plural(summary.games, 'game')}: {summary.wins} won, {summary.draws} drawn, "
        f"{summary.losses} lost. Losses on time: {summary.time_losses}. Illegal moves: {summary.illegal_moves}. "
        f"Fallback moves: {summary.fallback_moves} of {summary.moves}."
    )
