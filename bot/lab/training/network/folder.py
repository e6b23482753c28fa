"""What a run keeps on disk, so that it can go on after it was killed."""

import io
import math
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ValidationError

from zeitnot.bot.lab.training.network.inputs import InputPlan
from zeitnot.bot.lab.training.network.learner import Learner
from zeitnot.bot.lab.training.other_run import other_run_error
from zeitnot.bot.support.output_files import write_file
from zeitnot.games.networks.network import Inputs

VERSION = 1
MAX_POSITIONS = 400_000  # that are kept, and learnt from again
MAX_BYTES = 128 << 20
MIN_WINDOW = 5000


class CurvePoint(BaseModel):
    """A stretch of the run: the network's games against the `default` agent, and its error on new positions."""

    seconds: float = 0.0  # at the end of the stretch
    games: int = 0
    points: float = 0.0
    positions: int = 0
    squared_error: float = 0.0

    @property
    def error(self) -> float | None:
        return math.sqrt(self.squared_error / self.positions) if self.positions else None


class RunState(BaseModel):
    version: int = VERSION
    settings: dict[str, Any]
    inputs: list[Any]
    usual: list[int]
    symmetries: list[list[int]]
    start_agent: str = "default"  # which the closing match is against
    seconds: float = 0.0  # that have been spent, by all the commands that took part
    games: int = 0
    positions: int = 0
    batches: int = 0
    steps: int = 0  # of gradient descent
    curve: list[CurvePoint] = []
    result: dict[str, Any] | None = None  # of the last command, if it finished
    minutes: float = 0.0  # which that one had

    @property
    def plan(self) -> InputPlan:
        return InputPlan(Inputs.from_json(self.inputs), self.usual, self.symmetries)


class RunFolder:
    """`run.json` is the state, `positions` a ring of the newest positions, and `learner.npy` the exact weights."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._ring: Any = None

    def read_state(self, settings: dict[str, Any]) -> RunState | None:
        """None for a new run. Raises ValueError if the folder holds another."""
        if (self.path / "games.jsonl").exists():
            raise other_run_error(self.path, "a run without --network")
        if not (file := self.path / "run.json").exists():
            return None
        try:
            state = RunState.model_validate_json(file.read_bytes())
            state.plan  # noqa: B018 (which checks it)
        except (ValidationError, ValueError, TypeError):
            raise ValueError(f"{file} is damaged, or from a newer zeitnot: delete its folder to start again") from None
        if state.version != VERSION:
            raise ValueError(f"{file} has format version {state.version}, and this zeitnot reads version {VERSION}")
        if not state.positions:
            return None
        if state.settings != settings:
            raise other_run_error(self.path, f"another run, {state.settings}")
        return state

    def write_state(self, state: RunState) -> None:
        write_file(self.path / "run.json", state.model_dump_json().encode())

    def open_positions(self, state: RunState) -> None:
        record = np.dtype([("fields", np.uint8, (len(state.usual),)), ("label", "<f4"), ("seat", np.uint8)])
        room, file = min(MAX_POSITIONS, MAX_BYTES // record.itemsize), self.path / "positions"
        if state.positions == 0:
            with file.open("wb") as zeros:  # written in full, as a mapping cannot report a full disk
                zeros.writelines([bytes(record.itemsize)] * room)
        elif not file.exists() or file.stat().st_size != room * record.itemsize:
            raise ValueError(f"{file} is missing or damaged: delete its folder to start again")
        self._ring = np.asarray(np.memmap(file, record, "r+"))

    def add_positions(self, state: RunState, records: bytes) -> Any:
        """Returns them as an array."""
        positions = np.frombuffer(records, self._ring.dtype)
        self._ring[(state.positions + np.arange(len(positions))) % len(self._ring)] = positions
        state.positions += len(positions)
        return positions

    def sample(self, state: RunState, count: int, rng: Any) -> Any:
        """From the newer half, as the older labels came from a weaker network."""
        window = min(len(self._ring), state.positions, max(MIN_WINDOW, state.positions // 2))
        return self._ring[(state.positions - 1 - rng.integers(window, size=count)) % len(self._ring)]

    def read_learner(self, learner: Learner) -> None:
        if (file := self.path / "learner.npy").exists():
            try:
                learner.numbers[:] = np.load(file).reshape(learner.numbers.shape)
            except (ValueError, EOFError):
                raise ValueError(f"{file} is damaged: delete its folder to start again") from None

    def write_learner(self, learner: Learner) -> None:
        content = io.BytesIO()
        np.save(content, learner.numbers)
        write_file(self.path / "learner.npy", content.getvalue())
