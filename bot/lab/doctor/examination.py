"""Makes every check, and gathers what they find."""

import os
import platform
import sys
from importlib import metadata

from zeitnot.bot.lab.doctor.build import instructions, package_folder, stale_problems, try_search, uncompiled_problem
from zeitnot.bot.lab.doctor.machine import examine_data_folder, examine_timer, examine_tls
from zeitnot.bot.lab.doctor.packages import ExtraStatus, examine_packages, installed_version
from zeitnot.bot.lab.doctor.problem import InstallationProblem
from zeitnot.bot.support.cores import usable_cores
from zeitnot.bot.support.result import Result
from zeitnot.games.kit.build import COMPILED


class Examination(Result):
    ok: bool
    version: str | None
    location: str
    python: str
    executable: str
    system: str
    compiled: bool
    instructions: list[str]
    nodes_per_second: int | None
    cores: int | None
    usable_cores: int
    timer_step: float  # seconds
    data_folder: str | None
    tls: str | None
    dependencies: dict[str, str | None]
    extras: dict[str, ExtraStatus]
    problems: list[InstallationProblem]


def examine() -> Examination:
    folder, version = package_folder(), installed_version("zeitnot")
    step, timer_problems = examine_timer()  # first, while nothing of ours keeps the machine busy
    packages, problems = examine_packages((metadata.requires("zeitnot") or []) if version else [])
    if version is None:
        message = "zeitnot was not installed by pip, so its dependencies cannot be checked."
        problems.append(InstallationProblem(kind="missing_package", message=message, advice="Install it with pip."))
    problems += stale_problems(folder) if COMPILED else [uncompiled_problem(folder)]
    data_folder, folder_problems = examine_data_folder()
    tls, tls_problems = examine_tls()
    speed, search_problems = try_search(folder)
    problems += folder_problems + tls_problems + timer_problems + search_problems
    return Examination(
        ok=not problems,
        version=version,
        location=str(folder),
        python=f"{platform.python_implementation()} {platform.python_version()}",
        executable=sys.executable,
        system=platform.platform(),
        compiled=COMPILED,
        instructions=instructions(),
        nodes_per_second=speed,
        cores=os.cpu_count(),
        usable_cores=usable_cores(),
        timer_step=step,
        data_folder=data_folder,
        tls=tls,
        **packages,
        problems=problems,
    )
