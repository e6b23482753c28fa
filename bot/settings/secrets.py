"""Secrets come from the environment or from a file. No message here ever holds one."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from zeitnot.games.loading.text_files import read_text

if TYPE_CHECKING:
    from pydantic import SecretStr

MAX_SECRET_BYTES = 4096
MIN_HIDDEN = 6  # characters; blanking anything shorter would garble plain words

_known: set[str] = set()


def read_secret(variable: str, file: Path | None = None) -> "SecretStr | None":
    """The first that is given of: the variable, the file that `VARIABLE_FILE` names, and `file`."""
    source, text = variable, os.environ.get(variable, "").strip()
    if not text:
        if named := os.environ.get(f"{variable}_FILE"):
            file = Path(named)
        if file is None:
            return None
        source, text = str(file), read_text(file, MAX_SECRET_BYTES).strip()
        if not text:
            raise ValueError(f"{file} is empty, and should hold the secret that {variable} would")
    if not text.isprintable():
        raise ValueError(f"{source} must hold the secret alone, on one line")
    return keep_secret(text)


def keep_secret(text: str) -> "SecretStr":
    from pydantic import SecretStr  # every command loads this module, and `doctor` must run where pydantic does not

    if len(text) >= MIN_HIDDEN:
        _known.add(text)
    return SecretStr(text)


def redact(text: str) -> str:
    """Blank every secret read so far. A server or a library may repeat one in an error."""
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, "***")
    return text
