"""What zeitnot needs of the machine: a fine timer, a data folder and TLS certificates."""

import os
import shutil
import tempfile
from pathlib import Path

from zeitnot.bot.lab.doctor.problem import InstallationProblem, pip_command
from zeitnot.bot.support.timers import timer_step

COARSE_TIMER_SECONDS = 0.005  # half of what a bot keeps in hand for each move
LITTLE_ROOM_BYTES = 50_000_000
OTHER_FOLDER = "set ZEITNOT_HOME to a folder that you can write to"


def examine_timer() -> tuple[float, list[InstallationProblem]]:
    """The timer's step, in seconds."""
    step = timer_step()
    if step < COARSE_TIMER_SECONDS:
        return step, []
    message = f"A wait of 1 ms takes {step * 1000:.1f} ms, so a bot with very little time may answer late."
    advice = "Close busy programs and turn off power saving. If that does not help, play with 50 ms a move or more."
    return step, [InstallationProblem(kind="coarse_timer", message=message, advice=advice)]


def examine_data_folder() -> tuple[str | None, list[InstallationProblem]]:
    """Its path, if it could be made."""
    try:
        from zeitnot.bot.storage.database import data_folder

        folder = data_folder()
    except ImportError as error:
        return None, [_folder_problem(f"Records cannot be kept: {error}", "Install what is missing.")]
    except ValueError as error:
        return None, [_folder_problem(f"Records cannot be kept: {error}", f"Make that folder, or {OTHER_FOLDER}.")]
    try:
        with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
            file.write(b"zeitnot")
        free = shutil.disk_usage(folder).free
    except OSError as error:
        message = f"Nothing can be written to the data folder {folder}: {error.strerror}."
        return str(folder), [_folder_problem(message, f"Check its permissions and its disk, or {OTHER_FOLDER}.")]
    if free < LITTLE_ROOM_BYTES:
        message = f"The disk of the data folder {folder} has only {free // 1_000_000} MB free."
        return str(folder), [_folder_problem(message, f"Make room there, or {OTHER_FOLDER}.")]
    return str(folder), []


def _folder_problem(message: str, advice: str) -> InstallationProblem:
    return InstallationProblem(kind="data_folder", message=message, advice=advice)


def examine_tls() -> tuple[str | None, list[InstallationProblem]]:
    """The version of the TLS library. Nothing is connected to."""
    try:
        import ssl
    except ImportError:
        advice = "Install one from python.org, or from your system's packages."
        return None, [_tls_problem("This Python was built without TLS.", advice)]
    problems = [
        _tls_problem(f"{name} names {path}, which does not exist.", f"Correct or unset {name}.")
        for name in ("SSL_CERT_FILE", "SSL_CERT_DIR")
        if (path := os.environ.get(name)) and not any(Path(part).exists() for part in path.split(os.pathsep))
    ]
    try:
        from zeitnot.bot.support.network import tls_context

        tls_context(None)  # it takes certifi's certificates where the system has none, and fails without either
    except (ImportError, OSError) as error:
        message = f"No TLS certificates can be loaded, so no online ladder can be reached: {error}"
        problems.append(_tls_problem(message, f"Run: {pip_command('install', '--force-reinstall', 'certifi')}"))
    return ssl.OPENSSL_VERSION, problems


def _tls_problem(message: str, advice: str) -> InstallationProblem:
    return InstallationProblem(kind="tls", message=message, advice=advice)
