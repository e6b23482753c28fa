"""The names that a file cannot have on Windows."""

import re

DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?:\..*)?", re.IGNORECASE)
FORBIDDEN = re.compile(r'[\x00-\x1f<>:"/\\|?*]|[. ]$')


def allowed_name(name: str) -> str:
    """The name itself, if Windows allows it."""
    allowed = FORBIDDEN.sub("_", name)
    return f"_{allowed}" if DEVICE.fullmatch(allowed) else allowed
