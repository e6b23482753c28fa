"""The options that `zeitnot uci` offers, and the AGENT word that their values make."""

from dataclasses import dataclass, field, replace

from zeitnot.bot.engine.agents.loading import AGENT_NAMES
from zeitnot.bot.engine.workers.messages import Traits
from zeitnot.bot.search.alphabeta.search import MAX_MEMORY_MB
from zeitnot.bot.search.parallel import MAX_WORKERS
from zeitnot.bot.support.cores import usable_cores
from zeitnot.games.loading.words import Options, join_word, split_word
from zeitnot.protocol.uci import UciOption

AGENT = UciOption("Agent", "string")
CHESS960 = UciOption("UCI_Chess960", "check", "false")
HASH = UciOption("Hash", "spin", "32", 1, MAX_MEMORY_MB)  # megabytes, for all the workers together
MULTI_PV = UciOption("MultiPV", "spin", "1", 1, 256)
OVERHEAD = UciOption("Move Overhead", "spin", "10", 0, 10_000)  # milliseconds
PONDER = UciOption("Ponder", "check", "false")  # it only tells the other end that `go ponder` works
SHOW_WDL = UciOption("UCI_ShowWDL", "check", "false")
SYZYGY_PATH = UciOption("SyzygyPath", "string")  # lichess-bot sets it by default, and stops if it is not offered
THREADS = UciOption("Threads", "spin", "1", 1, MAX_WORKERS)
USUAL_OPTIONS = (AGENT, CHESS960, HASH, MULTI_PV, OVERHEAD, PONDER, SHOW_WDL, SYZYGY_PATH, THREADS)
USUAL_NAMES = {option.name.lower() for option in USUAL_OPTIONS}

MEMORY = "memory"  # the agent's option that `Hash` sets, in megabytes for each worker
SPIN_LIMIT = 10**9  # a GUI may keep a spin in 32 bits


@dataclass(frozen=True)
class AgentSettings:
    """The options that take new workers. None leaves one to the agent."""

    agent: str
    threads: int | None = None
    hash_mb: int | None = None
    own: dict[str, str] = field(default_factory=dict)  # the values of a file's own options

    def word(self, traits: Traits) -> str:
        """`traits` are those of the agent under any settings."""
        changes = self.own | ({MEMORY: str(memory)} if (memory := self._memory(traits)) else {})
        if not changes:
            return self.agent
        parts = split_word(self.agent, AGENT_NAMES)
        return join_word(parts.head, parts.options | changes)

    def with_own(self, option: UciOption, value: str, traits: Traits) -> "AgentSettings":
        """Raises ValueError at once for a value of the wrong type, so that it spoils no other."""
        if option.name not in self.own and value == option.default:
            return self
        if "," in value:
            raise ValueError(f"the value of {option.name} cannot hold a comma")
        if isinstance(traits.options[option.name], float) and value.lower() != "none":
            Options.of_defaults({option.name: 0.0}).convert({option.name: value}, self.agent)
        return replace(self, own=self.own | {option.name: value})

    def is_met_by(self, traits: Traits, in_use: "AgentSettings") -> bool:
        """Whether the present workers will do, as where a GUI sets every option to its default."""
        has_memory = self._memory(traits) in (None, traits.options.get(MEMORY))
        return has_memory and self.own == in_use.own and self.threads in (in_use.threads, traits.cores)

    def _memory(self, traits: Traits) -> int | None:
        if self.hash_mb is None or not has_table(traits):
            return None
        return max(1, self.hash_mb // min(self.threads or traits.cores, usable_cores()))


def has_table(traits: Traits) -> bool:
    return type(traits.options.get(MEMORY)) is int


def offered_options(agent: str, traits: Traits) -> list[UciOption]:
    """Each one's default is its present value."""
    hash_mb = int(traits.options[MEMORY]) * traits.cores if has_table(traits) else int(HASH.default)
    return [
        replace(AGENT, default=agent),
        replace(HASH, default=str(min(hash_mb, HASH.most))),
        OVERHEAD,
        PONDER,
        replace(THREADS, default=str(traits.cores)),
        SYZYGY_PATH,
        SHOW_WDL,
        MULTI_PV,
        CHESS960,
        *own_options(traits),
    ]


def own_options(traits: Traits) -> list[UciOption]:
    taken = USUAL_NAMES | ({MEMORY} if has_table(traits) else set())
    return [
        _own_option(name, value)
        for name, value in traits.options.items()
        if name.lower() not in taken and str(value).isprintable()
    ]


def _own_option(name: str, value: bool | int | float | str) -> UciOption:
    """UCI has no type for fractions, so they are text."""
    if isinstance(value, bool):
        return UciOption(name, "check", str(value).lower())
    if isinstance(value, int) and abs(value) <= SPIN_LIMIT:
        return UciOption(name, "spin", str(value), -SPIN_LIMIT, SPIN_LIMIT)
    return UciOption(name, "string", str(value))
