"""`zeitnot doctor`."""

import sys
from collections.abc import Mapping

import click

from zeitnot.bot.cli.options import json_option, report
from zeitnot.bot.lab.doctor.examination import Examination, examine
from zeitnot.bot.lab.doctor.packages import EXTRAS, ExtraStatus
from zeitnot.bot.support.text import plural

PROBLEMS_FOUND = 1  # the exit code


@click.command("doctor")
@json_option
def command(as_json: bool) -> None:
    """Print what a bug report needs, and what to do about anything amiss."""
    found = examine()
    report(found, describe_examination(found), as_json)
    if not found.ok:
        sys.exit(PROBLEMS_FOUND)


def describe_examination(found: Examination) -> str:
    rows = {
        "zeitnot": f"{found.version or 'of an unknown version'}, in {found.location}",
        "Python": f"{found.python}, at {found.executable}",
        "System": found.system,
        "Search": _describe_search(found),
        "Cores": f"{found.usable_cores} usable, of {found.cores}",
        "Timer step": f"{found.timer_step * 1000:.1f} ms",
        "Data folder": found.data_folder or "none",
        "TLS": found.tls or "none",
        "Dependencies": _describe_versions(found.dependencies),
        **{f"Extra {name}": _describe_extra(name, extra) for name, extra in found.extras.items()},
    }
    width = max(map(len, rows))
    table = "\n".join(f"{label:{width}}  {text}" for label, text in rows.items())
    problems = [f"[{problem.kind}] {problem.message}\n    {problem.advice}" for problem in found.problems]
    count = plural(len(problems), "problem") if problems else "No problems"
    return "\n\n".join([table, *problems, f"{count} found."])


def _describe_search(found: Examination) -> str:
    build = (
        f"compiled, with {', '.join(found.instructions) or 'portable code only'}" if found.compiled else "uncompiled"
    )
    return build if found.nodes_per_second is None else f"{build}: {found.nodes_per_second:,} nodes a second in Othello"


def _describe_versions(versions: Mapping[str, str | None]) -> str:
    return ", ".join(f"{name} {version or 'missing'}" for name, version in versions.items())


def _describe_extra(name: str, extra: ExtraStatus) -> str:
    if not all(extra.packages.values()):
        return f"not installed. It {EXTRAS[name]}: {extra.install}"
    return _describe_versions(extra.packages) + ("" if extra.usable else ", not usable")
