"""Whether this installation is compiled, and how the user hears of what is not."""

import logging

from zeitnot.games.kit import fast_game

logger = logging.getLogger(__name__)

COMPILED = not fast_game.__file__.endswith(".py")

notices: list[str] = []  # all that `say_once` has been given in this process


def say_once(notice: str) -> None:
    if notice not in notices:
        notices.append(notice)
        logger.warning("%s", notice)


def warn_once_if_uncompiled() -> None:
    if not COMPILED:
        say_once(
            "zeitnot is running uncompiled, so search is about 100 times slower. No C compiler or Python headers were "
            "found when it was installed. `zeitnot doctor` says what to do."
        )
