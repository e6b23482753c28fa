"""What the options of `Go` may be."""

KO_RULES = ("off", "simple", "positional", "situational")
DEAD_RULES = ("captured", "agreed")
MAX_KOMI = 1000


def check_scoring(komi: float, passes: int) -> None:
    if not -MAX_KOMI <= komi <= MAX_KOMI:
        raise ValueError(f"komi must be from {-MAX_KOMI} to {MAX_KOMI}, not {komi}")
    if passes not in (0, 2, 3):
        raise ValueError(f"passes must be 2, 3, or 0 for a game that passes do not end, not {passes}")


def choose(option: str, value: str, choices: tuple[str, ...]) -> int:
    if str(value).lower() not in choices:
        raise ValueError(f"{option} must be {', '.join(choices[:-1])} or {choices[-1]}, not {value!r:.40}")
    return choices.index(value.lower())
