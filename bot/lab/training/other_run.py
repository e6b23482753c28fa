"""The refusal of a training folder that was begun with other settings."""

from pathlib import Path


def other_run_error(folder: Path, found: str) -> ValueError:
    """`found` says what the folder holds."""
    advice = "give the same settings to go on with it, or another --out, or delete the folder"
    return ValueError(f"{folder} holds {found}; {advice}")
