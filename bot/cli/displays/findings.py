"""What `zeitnot check` found in a user's agent or game."""

import textwrap

from zeitnot.bot.lab.check.run import CheckFinding, Report
from zeitnot.bot.support.text import plural
from zeitnot.games.loading.quoting import quote


def describe_findings(result: Report, word: str) -> str:
    lines = [f"{_describe(finding)}\n" for finding in result.findings]
    lines += [f"Note: {note}" for note in result.notes]
    if result.compiled:
        lines.append("It compiled to machine code.")
    if games := result.games_per_second:
        rates = f"{games:,.{0 if games >= 10 else 2}f} games and {result.plies_per_second:,.0f} plies"
        lines.append(f"Random play runs at {rates} a second.")
    if seconds := result.seconds_per_call:
        cost = f"{seconds * 1e6:,.1f} microseconds" if seconds >= 1e-6 else f"{seconds * 1e9:.0f} nanoseconds"
        lines.append(f"The evaluation costs {cost} a call: {1 / seconds:,.0f} a second.")
    mistakes = plural(len(result.findings), "mistake") if result.findings else "No mistakes"
    lines += [f"Checked in {result.game}: {', '.join(result.checked)}.", f"{mistakes} found in {word}."]
    return "\n".join(lines)


def _describe(finding: CheckFinding) -> str:
    parts = [finding.picture]
    if finding.moves is not None:
        parts.insert(0, f"--moves {quote(' '.join(finding.moves))}" if finding.moves else "At the start")
    if finding.other_picture:
        parts += ["The other position:", finding.other_picture]
    shown = textwrap.indent("\n".join(filter(None, parts)), "    ")
    return f"[{finding.kind}] {finding.message}\n{shown}".rstrip()
