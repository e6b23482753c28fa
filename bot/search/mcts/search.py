"""`mcts`: its options, its use of time, and its answers."""

import functools
import math
from collections.abc import Callable
from dataclasses import asdict, replace
from typing import Any

from zeitnot.bot.search.alphabeta.search import MAX_MEMORY_MB
from zeitnot.bot.search.base import EvaluatingSearch, Search
from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.bot.search.mcts.knowledge import puct_functions
from zeitnot.bot.search.mcts.puct import PuctSimulator
from zeitnot.bot.search.mcts.simulation import Simulator
from zeitnot.bot.search.mcts.tree import Tree
from zeitnot.bot.search.mcts.values import ValueSimulator
from zeitnot.bot.search.merging import rank_branches
from zeitnot.bot.search.parallel import Branch, SharedSearch, TreeChoice
from zeitnot.games.choice import Choice, verdict
from zeitnot.games.game import Game, has_chance, has_hidden_information
from zeitnot.games.kit.adapter import Adapter, has_key, searchable
from zeitnot.games.kit.control import Control, SearchStopped
from zeitnot.games.kit.fast_game import FastGame
from zeitnot.games.kit.model import SUFFIX, read_weights
from zeitnot.games.loading.text_files import typed_path

POLICIES = ("default", "uniform")
UCB1_C = math.sqrt(2)
RAVE_C = 0.0  # RAVE spreads the visits by itself
VALUE_C = 0.1  # an evaluation is far less noisy than a playout
PUCT_C = 1.25  # AlphaZero's
USUAL_BATCH, MAX_BATCH = 16, 4096  # games
BATCH_SECONDS = 0.005  # between looks at the tree
REPORT_SECONDS = 0.25  # at most, between answers
HURRIED_SECONDS = 0.01  # a soft limit below this may not let every move be tried


class MonteCarlo(EvaluatingSearch):
    """`c` weighs exploration, for payoffs scaled to 0..1. `memory` is the tree's cap in MB.

    The `default` policy uses what the game knows of good play, and `uniform` uses nothing but its rules.
    `eval` takes the place of playouts. It gives payoffs, or with `scale`, leads that are worth tanh(lead / scale).
    Priors in its file turn UCB1 into PUCT. `batch` is the most games that its `evaluate_batch` gets at once.
    """

    name = "mcts"

    def __init__(
        self,
        c: float | None = None,
        policy: str = "default",
        rave: bool | None = None,
        nodes: int | None = None,
        memory: int = 256,
        eval: str | None = None,
        scale: float | None = None,
        batch: int | None = None,
    ) -> None:
        path, functions = (None if eval is None else puct_functions(eval)) or (None, {})
        super().__init__(nodes, None, "default" if eval is None or path else eval)
        self.priors: Callable[[Any], Any] | None = functions.get("priors")
        self.evaluate_batch: Callable[[list[Any]], Any] | None = functions.get("evaluate_batch")
        if path:
            self.evaluate = functions.get("evaluate", functions.get("estimate"))
            self.sources.append(path)
        self._was_given_evaluation = self.evaluate is not None if path else eval is not None
        if scale is not None and not 0 < scale < math.inf:
            raise ValueError(f"option scale of {self.name} must be a positive number, not {scale}")
        if batch is not None and not 1 <= batch <= MAX_BATCH:
            raise ValueError(f"option batch of {self.name} must be from 1 to {MAX_BATCH}, not {batch}")
        if c is not None and not 0 <= c <= 1e6:
            raise ValueError(f"option c of {self.name} must be from 0 to 1000000, not {c}")
        has_weights = policy.lower().endswith(SUFFIX)
        if policy.lower() not in POLICIES and not has_weights:
            raise ValueError(
                f"option policy of {self.name} must be {' or '.join(POLICIES)}, or a {SUFFIX} file, not {policy!r}"
            )
        if not 1 <= memory <= MAX_MEMORY_MB:
            raise ValueError(f"option memory of {self.name} must be from 1 to {MAX_MEMORY_MB} (MB), not {memory}")
        self.c, self.memory = c, memory
        self._informed = policy.lower() != "uniform"
        self._prior_weights = read_weights(typed_path(policy)) if has_weights else None
        if has_weights:
            self.sources.append(typed_path(policy))
        self._rave = rave
        self._scale, self._batch = scale, batch
        self.tree: Tree | None = None  # of the last search
        self._tree_traits = (False, False, False)

    @property
    def _has_evaluator(self) -> bool:
        return self._was_given_evaluation or self.network is not None

    def join(self, shared: SharedSearch) -> bool:
        """Each worker grows a tree of its own, and only their roots are merged."""
        return True

    def prepare(self, game: Game) -> None:
        if has_hidden_information(game):
            raise ValueError(f"{self.name} cannot play {game.name}, which has hidden information; use ismcts")
        check_max_payoff(game)
        if self._rave and (self._has_evaluator or self._has_priors()):
            raise ValueError(f"option rave of {self.name} cannot go with an evaluation or priors")
        if self._scale is not None and not self._has_evaluator and self.evaluate_batch is None:
            raise ValueError(f"option scale of {self.name} needs an evaluation, from eval=")
        if self._batch is not None and self.evaluate_batch is None:
            raise ValueError(f"option batch of {self.name} needs a file with evaluate_batch(games)")
        if self._has_evaluator:
            self._scale_for(game, self.evaluator_for(game))
        self._use_priors(game)

    def _use_priors(self, game: Game) -> None:
        if isinstance(game, FastGame):
            game.use_priors(self._prior_weights)
        elif self._prior_weights is not None:
            raise ValueError(f"{game.name} has no priors that take weights")

    def is_compiled(self, game: Game) -> bool:
        if self._has_priors():
            return False
        return super().is_compiled(game) if self._has_evaluator else Search.is_compiled(self, game)

    def run(self, game: Game, control: Control) -> None:
        self._use_priors(game)
        rave = self._informed and searchable(game).suits_rave if self._rave is None else self._rave
        rave = rave and not self._has_evaluator and not self._has_priors()
        # Go, which suits RAVE, has priors to go by, and its result takes long to judge.
        if (
            control.soft < HURRIED_SECONDS
            and self.lines == 1
            and not searchable(game).suits_rave
            and (move := _winning_move(game, control))
        ):
            control.publish(Choice(move, game.max_payoff, 1, control.nodes, [move], "win", 1))
            return
        # A position is found again by its history where there is one. A key says nothing of repetitions.
        has_history = isinstance(game, FastGame) or not isinstance(searchable(game), Adapter)
        has_keys = not has_history and has_key(game) and game.draw_at_repetition is None
        traits = (rave, has_keys, self._has_evaluator and not self._has_priors())
        if self.tree is None or traits != self._tree_traits:
            self.tree, self._tree_traits = Tree(self.memory << 20, *traits), traits
        tree = self.tree
        tree.move_root(game, control, not control.is_repeatable())
        simulator = self._simulator_for(game, tree, control, rave)
        simulator.open_root()
        answer = functools.partial(self._answer, simulator, tree, game, control)
        try:
            simulator.simulate(1)
        except SearchStopped:
            if tree.branches(0):  # a slow evaluation has got through some of the moves
                control.publish(answer())
            raise
        control.publish(answer())
        if self._informed and (sensible := tree.game.sensible_moves(control)):
            simulator.restrict(sensible)
        try:
            _simulate_in_batches(simulator, tree, control, answer)
        finally:
            control.publish(answer())

    def _answer(self, simulator: Simulator, tree: Tree, game: Game, control: Control) -> Choice:
        best = _best_line(simulator, tree, game, control)
        if self.lines == 1 and not self.member:
            return best
        branches, lines = tree.root_branches(self.lines), []
        if self.lines > 1:
            others = rank_branches([branch for branch in branches if branch.move != best.move])[: self.lines - 1]
            lines = [best, *(_other_line(branch, tree, game, best.depth) for branch in others)]
        if self.member:
            best = TreeChoice(**asdict(best), branches=branches, max_payoff=game.max_payoff)
        return replace(best, lines=tuple(lines))

    def _has_priors(self) -> bool:
        return self.priors is not None or self.evaluate_batch is not None

    def _simulator_for(self, game: Game, tree: Tree, control: Control, rave: bool) -> Simulator:
        usual_c = PUCT_C if self._has_priors() else VALUE_C if self._has_evaluator else RAVE_C if rave else UCB1_C
        settings = (tree, control, usual_c if self.c is None else self.c, self._informed, game.max_payoff)
        evaluator = self.evaluator_for(game) if self._has_evaluator else None
        scale = self._scale if evaluator is None else self._scale_for(game, evaluator)
        if self._has_priors():
            batch = self._batch or USUAL_BATCH
            return PuctSimulator(game, self.priors, self.evaluate_batch, batch, *settings, evaluator, scale)
        return Simulator(*settings) if evaluator is None else ValueSimulator(*settings, evaluator, scale)

    def _scale_for(self, game: Game, evaluator: Evaluator) -> float | None:
        """None for an evaluation that gives payoffs."""
        if self._scale is not None or not isinstance(game, FastGame) or not self.is_built_in(game, evaluator):
            return self._scale
        model = game.trainable()
        if model is None or model.lead_scale is None:
            raise ValueError(
                f"{self.name} needs payoffs, and the built-in evaluations of {game.name} count in other units."
                " Add scale=N, where a lead of N wins 88% of games, or use alphabeta"
            )
        return model.lead_scale


def check_max_payoff(game: Game) -> None:
    if not isinstance(game.max_payoff, int | float) or not 0 < game.max_payoff < math.inf:
        raise ValueError(f"max_payoff of {game.name} must be a positive number, not {game.max_payoff!r}")


def _winning_move(game: Game, control: Control) -> str | None:
    """One that ends the game with the whole payoff. A slow game gets no more than half of the time for this."""
    wanted = -game.max_payoff if game.to_move() else game.max_payoff
    for move in list(game.legal_moves()):
        if control.elapsed() > min(control.hard / 2, HURRIED_SECONDS):
            break
        game.play(move)
        wins = game.result() == wanted
        game.undo()
        if wins:
            return str(move)
    return None


def _simulate_in_batches(simulator: Simulator, tree: Tree, control: Control, answer: Callable[[], Choice]) -> None:
    """Simulate in batches. Between them, publish and decide whether to go on."""
    batch, reported = 1, 0.0
    while not simulator.is_finished():
        started = control.elapsed()
        simulator.simulate(batch)
        now, line = control.elapsed(), tree.line()
        if _should_stop(tree, control, now):
            return
        if control.best is None or line[0] != control.best.move or now >= min(2 * reported, reported + REPORT_SECONDS):
            control.publish(answer())
            reported = now
        if now - started < min(BATCH_SECONDS, control.soft / 40):
            batch *= 2
        else:
            batch = max(1, batch // 2)


def _should_stop(tree: Tree, control: Control, now: float) -> bool:
    """Stop before the soft limit if no other move can catch up, and after it while another is close."""
    if control.soft == math.inf:
        return False
    if control.soft == control.hard or control.is_repeatable():  # time that is not used is lost
        return now >= control.soft or (tree.is_decided() and not control.is_repeatable())
    if now < control.soft:
        return tree.is_decided() or (now > control.soft / 4 and tree.lead() > control.nodes * (control.soft / now - 1))
    return now >= 1.5 * control.soft or tree.lead() >= control.nodes / 20


def _best_line(simulator: Simulator, tree: Tree, game: Game, control: Control) -> Choice:
    line, value = tree.line(), tree.value()
    # With chance, an exact mean between the extremes promises no one outcome.
    is_certain = tree.is_proven() and (value in (0, 1) or not has_chance(game))
    payoff = (2 * value - 1) * game.max_payoff
    proven = verdict(payoff) if is_certain else None
    distance = tree.distance() if is_certain and payoff else None
    return Choice(line[0], payoff, simulator.deepest, control.nodes, line, proven, distance)


def _other_line(branch: Branch, tree: Tree, game: Game, depth: int | None) -> Choice:
    """A move that was never tried has no score."""
    payoff = (2 * branch.value - 1) * game.max_payoff
    is_certain = branch.is_exact and (branch.value in (0, 1) or not has_chance(game))
    score = payoff if branch.visits or branch.is_exact else None
    proven = verdict(payoff) if is_certain else None
    return Choice(branch.move, score, depth, None, tree.line_after(branch.move), proven)
