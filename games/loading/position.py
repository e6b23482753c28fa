"""A position as words and moves, which any process can set up."""

from dataclasses import dataclass

from zeitnot.games.loading.quoting import quote_all


@dataclass(frozen=True, slots=True)
class Position:
    """All that a worker needs to set a game up. With hidden information that is the view alone."""

    game: str  # a GAME word
    start: str | None = None
    moves: tuple[str, ...] = ()
    view: str | None = None

    def as_options(self) -> list[str]:
        """The words that give it to a command."""
        words = ["--game", self.game]
        if self.view is not None:
            return [*words, f"--view={self.view}"]
        if self.start is not None:
            words.append(f"--position={self.start}")
        return [*words, "--moves", " ".join(self.moves)] if self.moves else words

    def __str__(self) -> str:
        return quote_all(self.as_options())
