"""What the commands print with `--json`, and what their functions return."""

from typing import TYPE_CHECKING, Any

from zeitnot.bot.support.markup.results import result_html


class Result(dict[str, Any]):
    """A dictionary whose keys are also its attributes. A subclass's annotations name them."""

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            try:
                return self[name]
            except KeyError:
                raise AttributeError(name) from None

        def __setattr__(self, name: str, value: Any) -> None:
            self[name] = value

    def _repr_html_(self) -> str:
        """A table, in a notebook."""
        return result_html(self)


class UnsavedResultError(ValueError):
    """The work was done, and something of it could not be stored. `result` is what would have been returned."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
