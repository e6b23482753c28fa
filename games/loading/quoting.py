"""Words as the user's shell reads them: a POSIX one, or on Windows both cmd.exe and PowerShell."""

import re
import shlex
import sys
from collections.abc import Iterable

IS_FOR_WINDOWS = sys.platform == "win32"
# PowerShell passes on the rest of the line as it stands. cmd.exe passes on this word too, and `zeitnot` drops it.
STOP_PARSING = "--%"

# PowerShell cuts a word such as `-a.b` or `-a:b` in two, so one with a single dash is plain only if it is a number.
PLAIN_ON_WINDOWS = re.compile(r"(?:--|[\w./\\])[\w+=:./\\-]*|-[0-9]+")
BACKSLASHES_BEFORE_QUOTE = re.compile(r'(\\+)(?="|\Z)')
# What PowerShell would change between double quotes, or would not pass on: it drops an empty word.
MISREAD_BY_POWERSHELL = re.compile(r'[$`\u201c-\u201e]|""|\\"')


def quote(word: object) -> str:
    text = str(word)
    if not IS_FOR_WINDOWS:
        return shlex.quote(text)
    if PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    return '"' + BACKSLASHES_BEFORE_QUOTE.sub(r"\1\1", text).replace('"', '""') + '"'


def quote_all(words: Iterable[object]) -> str:
    return " ".join(map(quote, words))


def zeitnot_command(*words: object) -> str:
    arguments = quote_all(words)
    if IS_FOR_WINDOWS and MISREAD_BY_POWERSHELL.search(arguments):
        return f"zeitnot {STOP_PARSING} {arguments}"
    return f"zeitnot {arguments}"
