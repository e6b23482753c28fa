"""The dependencies and the extras: whether each is there, is new enough, and can be imported."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata

from packaging.requirements import Requirement

from zeitnot.bot.lab.doctor.child import ChildFailedError, run_python
from zeitnot.bot.lab.doctor.problem import InstallationProblem, pip_command
from zeitnot.bot.support.result import Result

# The extras for users, and what needs each. The others are for work on zeitnot itself.
EXTRAS = {
    "fast": "compiles an ArrayGame or an estimate",
    "train": "learns evaluations and networks",
    "cluster": "spreads a match over machines",
    "openspiel": "plays OpenSpiel's games",
}
# What we import, where that is not the package's name. A bare `import scipy` loads none of its compiled code.
MODULES = {"charset-normalizer": "charset_normalizer", "open_spiel": "pyspiel", "scipy": "scipy.sparse"}
IMPORTS_AT_ONCE = 4


class ExtraStatus(Result):
    usable: bool
    packages: dict[str, str | None]  # the version of each, or None where it is not installed
    install: str  # the command


class PackageStatus(Result):
    dependencies: dict[str, str | None]
    extras: dict[str, ExtraStatus]


def installed_version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def examine_packages(declared: Iterable[str]) -> tuple[PackageStatus, list[InstallationProblem]]:
    """`declared` are the requirements in zeitnot's metadata. An extra that is not installed is no problem."""
    requirements = [Requirement(line) for line in declared]
    dependencies = [each for each in requirements if _is_asked_for(each, extra="")]
    extras = {
        extra: [each for each in requirements if _is_asked_for(each, extra) and each not in dependencies]
        for extra in EXTRAS
    }
    optional = [each for members in extras.values() for each in members]
    versions = {each.name: installed_version(each.name) for each in dependencies + optional}
    examined = {each.name: each for each in dependencies + optional if each in dependencies or versions[each.name]}
    with ThreadPoolExecutor(IMPORTS_AT_ONCE) as pool:
        found = pool.map(lambda each: _problem_with(each, versions[each.name]), examined.values())
        problems = {name: problem for name, problem in zip(examined, found, strict=True) if problem}
    status = PackageStatus(dependencies={each.name: versions[each.name] for each in dependencies}, extras={})
    for extra, members in extras.items():
        if members:
            status.extras[extra] = ExtraStatus(
                usable=all(versions[each.name] and each.name not in problems for each in members),
                packages={each.name: versions[each.name] for each in members},
                install=pip_command("install", *map(_without_marker, members)),
            )
    return status, list(problems.values())


def _is_asked_for(requirement: Requirement, extra: str) -> bool:
    return requirement.marker is None or requirement.marker.evaluate({"extra": extra})


def _without_marker(requirement: Requirement) -> str:
    return f"{requirement.name}{requirement.specifier}"


def _problem_with(requirement: Requirement, version: str | None) -> InstallationProblem | None:
    name, wanted = requirement.name, _without_marker(requirement)
    advice = f"Run: {pip_command('install', wanted)}"
    if version is None:
        return InstallationProblem(kind="missing_package", message=f"{name} is not installed.", advice=advice)
    if not requirement.specifier.contains(version, prereleases=True):
        message = f"{name} is at {version}, and zeitnot needs {wanted}."
        return InstallationProblem(kind="wrong_version", message=message, advice=advice)
    try:
        run_python("-c", f"import {MODULES.get(name, name)}")
    except ChildFailedError as error:
        message = f"{name} {version} is installed, and cannot be imported: {error}"
        advice = f"Run: {pip_command('install', '--force-reinstall', wanted)}"
        return InstallationProblem(kind="broken_package", message=message, advice=advice)
    return None
