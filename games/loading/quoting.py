"""Words as the user's shell reads them: a POSIX one, or on Windows both cmd.exe and PowerShell.

Windows' shells agree on double quotes, but not on how to write a few characters between them. A command with one of
those starts `zeitnot --escaped`, and has each as its code in braces: `{22}` for a double quote, `{}` for an empty word.
"""

import re
import shlex
import sys
from collections.abc import Iterable

IS_FOR_WINDOWS = sys.platform == "win32"
ESCAPED = "--escaped"

# PowerShell cuts a word such as `-a.b` or `-a:b` in two, so one with a single dash is plain only if it is a number.
PLAIN_ON_WINDOWS = re.compile(r"(?:--|[\w./\\])[\w+=:./\\-]*|-[0-9]+")
BACKSLASHES_BEFORE_QUOTE = re.compile(r'(\\+)(?="|\Z)')
UNQUOTABLE = re.compile(r'["\u201c-\u201e$`%\x00-\x1f]|\\\Z|\A\Z')
TO_ESCAPE = re.compile(r"\{|" + UNQUOTABLE.pattern)
ESCAPE = re.compile(r"\{([0-9a-f]{0,4})\}")


def quote(word: object) -> str:
    """For a part of a command. On Windows, cmd.exe's spelling stands where the shells differ."""
    text = str(word)
    if not IS_FOR_WINDOWS:
        return shlex.quote(text)
    if PLAIN_ON_WINDOWS.fullmatch(text):
        return text
    return '"' + BACKSLASHES_BEFORE_QUOTE.sub(r"\1\1", text).replace('"', '""') + '"'


def quote_all(words: Iterable[object]) -> str:
    return " ".join(map(quote, words))


def zeitnot_command(*words: object) -> str:
    texts = list(map(str, words))
    if IS_FOR_WINDOWS and any(map(UNQUOTABLE.search, texts)):
        texts = [ESCAPED, *(TO_ESCAPE.sub(_escape, text) for text in texts)]
    return quote_all(["zeitnot", *texts])


def unescape(word: str) -> str:
    return ESCAPE.sub(lambda found: found[1] and chr(int(found[1], 16)), word)


def _escape(found: re.Match[str]) -> str:
    return f"{{{ord(found[0]):x}}}" if found[0] else "{}"
