"""Commands that we print for the user to paste into a shell."""

from zeitnot.games.loading.position import Position
from zeitnot.games.loading.quoting import zeitnot_command

UNCONFINED = ", with your rights and in no sandbox"


def replay_command(position: Position, agent: str, *options: object) -> str:
    """The command that puts the agent in that position."""
    return zeitnot_command("analyse", *position.as_options(), "--agent", agent, *options)


def turn_replay_command(game: str, agent: str, seed: int, turn: str) -> str:
    """The command that repeats a recorded turn, `ID@PLY` or `FILE#NUMBER@PLY`, after the agent's earlier ones."""
    return zeitnot_command("analyse", "--game", game, "--agent", agent, "--seed", seed, "--replay", turn)


def replay_hint(position: Position, agent: str, seed: int, *, is_confined: bool = False) -> str:
    warning = UNCONFINED if is_confined else ""
    return f"To replay the position{warning}: {replay_command(position, agent, '--seed', seed)}"
