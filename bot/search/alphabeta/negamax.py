"""Alpha-beta to one depth, as principal variation search. Scores are for the side to move."""

from __future__ import annotations

from collections.abc import Callable

from zeitnot.bot.search.alphabeta.deferred import Deferred
from zeitnot.bot.search.alphabeta.history import MAX_PLY, History
from zeitnot.bot.search.alphabeta.move_picker import NO_MOVE, MovePicker
from zeitnot.bot.search.alphabeta.pruner import Pruner
from zeitnot.bot.search.alphabeta.transposition_table import HEURISTIC, LOWER, UPPER, TranspositionTable
from zeitnot.bot.search.evaluator import Evaluator
from zeitnot.bot.search.scores import INFINITE, WIN, shifted
from zeitnot.games.kit.control import Control
from zeitnot.games.kit.fast_game import NOISY_RANK
from zeitnot.games.kit.memory import Memory
from zeitnot.games.kit.pruning import Pruning

MAX_DEPTH = 100
MAX_QUIESCENCE_PLIES = 24  # how far noisy moves are followed past the depth
# Nodes past the depth are rationed. Each position at the depth earns some, and only so many can be saved up.
EARNED_NODES = 50
SAVED_NODES_PER_PLY = 200  # of those that noisy moves are still followed for
VERIFIED_DEPTH = 8  # from here on, a null move is not believed by itself
SHARED_DEPTH = 3  # from here on, a subtree is large enough to leave to another worker
LEFT_OUT, AS_USUAL, EXTENDED = range(3)  # what the move loop does with the table's move


def shallow_depth(depth: int) -> int:
    """For ProbCut: about half, with the same side moving last. Depth 0 is the evaluation itself."""
    return 0 if depth < 3 else depth // 4 * 2 + depth % 2


def _refines_eval(score: int, flags: int, static_eval: int) -> bool:
    """Whether a searched score is a better guess than the evaluation. A bound is, if it points away from that."""
    return static_eval != -INFINITE and -WIN < score < WIN and flags & (LOWER if score > static_eval else UPPER) != 0


class Negamax:
    """The state that the iterations of one search share. `table` is None for a game without keys."""

    def __init__(
        self, evaluator: Evaluator, table: TranspositionTable | None, control: Control, selective: bool
    ) -> None:
        self._game = evaluator.fast
        self._evaluator = evaluator
        self._table = table
        self._control = control
        self._selective = selective
        self._depends_on_history = self._game.depends_on_history()
        self._trusts_table = selective or not self._depends_on_history
        self._pickers: list[MovePicker] = []
        self._memory = Memory()
        self._pv = self._memory.ints(MAX_PLY * MAX_PLY)  # for each ply, the best line found from there
        self._pv_lengths = self._memory.ints(MAX_PLY)
        self._deferred = Deferred() if self._table is not None and self._table.is_shared else None
        self._heuristic_scores = 0  # how often a score came from an evaluation
        self._path_draws = 0  # how often it came from a draw that another path, without the repetition, may not have
        self._horizon = 0  # the ply that no extension may push a line beyond
        self._quiescence_plies = MAX_QUIESCENCE_PLIES  # fewer, once this iteration has met too many noisy moves
        self._spare_nodes = 0  # below 0, the quiescence search under way is given up
        self._iteration_depth = 0
        self._null_move_ply = -2  # where the line under way last had a null move
        self.exhaustive = False  # whether the last iteration followed every line to the end of the game
        self.on_better_move: Callable[[str], None] | None = None  # hears of each within an iteration

        self.pruning = evaluator.pruning() if selective else Pruning()
        self._pruner = Pruner(self.pruning)
        self._checks_end_first = self._pruner.needs_static_eval or self._game.stages_moves
        # Pairs of moves repay their cost where the history decides on depth too. A shallow search meets few.
        pair_bits = 6 + 2 * (control.depth_limit or MAX_DEPTH) if self.pruning.reduction else 0
        self._history = History(pair_bits)
        self._history.begin(self._game)
        # How far outside the window a shallow score settles a node.
        self._probcut_margin = round(self.pruning.deviations * self.pruning.error)
        self._probcut_margin_per_ply = round(self.pruning.deviations * self.pruning.error_per_ply)

    def inherit(self, earlier: Negamax | None) -> None:
        """Carry on with what an earlier search of this kind of game has learnt, about moves and the evaluation."""
        if earlier is not None and self.pruning.reduction and earlier.pruning == self.pruning:
            self._pruner, self._history = earlier._pruner, earlier._history
            self._history.begin(self._game)

    def iterate(self, depth: int, expected: int | None = None) -> tuple[int, list[str]]:
        """The score and the principal variation at that depth. The aspiration window is round `expected`."""
        alpha, beta, width = -INFINITE, INFINITE, INFINITE
        if expected is not None and self.pruning.error and abs(expected) < WIN:
            width = self.pruning.error // 2 + 1
            alpha, beta = expected - width, expected + width
        depth = self._begin_iteration(depth)
        while True:
            self._heuristic_scores = 0
            score = self._search(depth, 0, alpha, beta)
            if alpha < score < beta:
                break
            width = 3 * width if abs(score) < WIN else INFINITE
            if score <= alpha:
                alpha = max(score - width, -INFINITE)
            else:
                beta = min(score + width, INFINITE)
        self.exhaustive = self._heuristic_scores == 0
        return score, self.best_line()

    def search_root_move(self, move: str, depth: int, to_beat: int | None) -> tuple[int, list[str]]:
        """The score of one legal move, and its line. A score that is not above `to_beat` is only an upper bound."""
        depth, code = self._begin_iteration(depth), self._game.fast_parse(move)
        alpha = -INFINITE if to_beat is None else to_beat
        self._heuristic_scores = 0
        self._pruner.note_static_eval(-INFINITE, 0, True)
        score = self._search_move(code, self._game.fast_to_move(), depth, 0, 0, alpha, INFINITE, to_beat is None)
        self.exhaustive = self._heuristic_scores == 0
        self._update_pv(0, code)
        return score, self.best_line() if score > alpha else [move]

    def _begin_iteration(self, depth: int) -> int:
        """Returns the depth, within its limits."""
        depth = max(1, min(depth, MAX_DEPTH))
        self._iteration_depth, self._horizon = depth, min(2 * depth + 4, MAX_DEPTH)
        self._ration(MAX_QUIESCENCE_PLIES)
        return depth

    def best_line(self) -> list[str]:
        """Of the last iteration. If that was stopped, it is the best of the moves that it had finished, if any."""
        return [self._game.fast_text(self._pv[index]) for index in range(self._pv_lengths[0])]

    def _search(self, depth: int, ply: int, alpha: int, beta: int) -> int:
        """The exact score if it lies between `alpha` and `beta`, and otherwise a bound on that side."""
        if depth <= 0:
            return self._quiesce_within_ration(depth, ply, alpha, beta)
        self._tick()
        self._pv_lengths[ply] = 0

        key, table_score, table_flags, table_depth = 0, 0, 0, 0
        table_move = self._pv[0] & 0xFFFF if ply == 0 else NO_MOVE
        if self._table is not None:
            key = self._game.fast_key()
            if self._table.probe(key):
                table_move, table_depth = self._table.move, self._table.depth
                table_score, table_flags = shifted(self._table.score, -ply), self._table.flags
                # A draw by repetition has the key of a position that was no draw.
                if self._is_table_cutoff(depth, table_score, alpha, beta) and not self._game.fast_is_over():
                    self._heuristic_scores += table_flags & HEURISTIC != 0
                    return table_score
        if self._checks_end_first and self._game.fast_is_over():
            return self._outcome(ply)

        static_eval = -INFINITE
        if self._pruner.needs_static_eval and not self._game.fast_must_answer():
            static_eval = self._corrected_eval()
        improving = self._pruner.note_static_eval(static_eval, ply, beta - alpha > 1)
        if beta - alpha == 1 and -WIN < beta < WIN:
            guess = table_score if _refines_eval(table_score, table_flags, static_eval) else static_eval
            if guess >= beta and self._pruner.is_reverse_futile(guess - beta, depth, improving):
                self._heuristic_scores += 1
                return beta + ((guess - beta) >> 1)
            score = self._null_move(depth, ply, beta, guess) if guess >= beta else INFINITE
            if score == INFINITE and self._probcut_margin:
                score = self._probcut(depth, ply, beta)
            if score != INFINITE:
                return score
        # Internal iterative reduction: no earlier iteration has searched this position, so its moves are in poor order.
        if self._pruner.reduction and self._table is not None and table_move == NO_MOVE and depth >= 4 and ply:
            depth -= 1

        # Singular extension: the table's move gets one more ply if a shallow search finds all the others well below it.
        use = AS_USUAL
        bound = self._pruner.singular_bound(depth, table_depth, table_score)
        if bound != INFINITE and table_flags & LOWER and 0 < ply < self._horizon - depth:
            score = self._search_moves(
                (depth - 1) >> 1, ply, bound - 1, bound, key, table_move, LEFT_OUT, static_eval, improving
            )
            if score < bound:
                use = EXTENDED
            elif bound >= beta:  # multi-cut: two moves refute the line, and one of them is likely to hold
                self._heuristic_scores += 1
                return bound
        return self._search_moves(depth, ply, alpha, beta, key, table_move, use, static_eval, improving)

    def _search_moves(
        self,
        depth: int,
        ply: int,
        alpha: int,
        beta: int,
        key: int,
        table_move: int,
        use: int,
        static_eval: int,
        improving: bool,
    ) -> int:
        """The move loop, for a node that neither the table nor pruning has settled. `use` is that of `table_move`."""
        picker, seat = self._picker(ply), self._game.fast_to_move()
        picker.start(depth, seat, table_move)
        best, best_move, flags = -INFINITE, NO_MOVE, UPPER
        inexact = self._heuristic_scores + self._path_draws
        if self._deferred is not None:
            self._deferred.clear(ply)
        while True:
            move, reduction, has_claim = picker.next_move(), 0, False
            if move == NO_MOVE:
                if self._deferred is None or (move := self._deferred.take(ply)) == NO_MOVE:
                    break
                reduction = self._deferred.reduction
            elif use == LEFT_OUT and move == table_move:
                continue
            elif self._pruner.is_active and picker.is_late and picker.taken > 1:
                reduction = self._pruner.late_move_reduction(depth, picker.taken, picker.rank, improving, ply)
                # While every move so far loses, none may be passed over, or the loss would count as proven.
                may_prune = self._pruner.futility != 0 and ply > 0 and -WIN < best < WIN and static_eval != -INFINITE
                if may_prune and self._prunes_move(picker, move, depth, reduction, alpha - static_eval, improving):
                    self._heuristic_scores += 1
                    best = max(best, min(alpha, static_eval))  # the bound has to allow for a move that changes nothing
                    continue
            if self._deferred is not None and self._table is not None and depth >= SHARED_DEPTH:
                # Every worker searches the first move, as the others need its score.
                has_claim = self._table.claim(key, move, depth)
                if not has_claim and picker.taken > 1 and self._deferred.add(ply, move, reduction):
                    continue
            # A move that must be answered is extended anyway.
            extension = use == EXTENDED and move == table_move and not self._game.fast_forces_answer(move)
            score = self._search_move(move, seat, depth + extension, reduction, ply, alpha, beta, picker.taken == 1)
            if has_claim and self._table is not None:
                self._table.release(key, move, depth)
            if score > best:
                best, best_move = score, move if score > alpha or picker.taken == 1 else best_move
            if ply == 0 and picker.taken > 1 and score > alpha and self.on_better_move is not None:
                self.on_better_move(self._game.fast_text(move))
            if score >= beta:
                flags = LOWER
                if self._deferred is None or not self._deferred.has_resumed(ply):
                    picker.note_cutoff()
                break
            if score > alpha:
                alpha, flags = score, LOWER | UPPER
                self._update_pv(ply, move)
        if use == LEFT_OUT:
            return best  # which is not the position's score
        if not picker.taken:
            return self._outcome(ply)

        # Winning material is no miss of the evaluation's.
        is_miss = self._pruner.futility != 0 and _refines_eval(best, flags, static_eval)
        if is_miss and (flags == UPPER or picker.was_quiet(best_move)):
            self._pruner.correction_history.learn(self._game, best - static_eval, depth)
        if self._table is not None:
            flags |= HEURISTIC if self._heuristic_scores + self._path_draws > inexact else 0
            self._table.store(key, best_move, shifted(best, ply), depth, flags)
        return best

    def _search_move(
        self, move: int, seat: int, depth: int, reduction: int, ply: int, alpha: int, beta: int, is_first: bool
    ) -> int:
        """The score of a move. Any but the first is tried with a null window first, and `reduction` plies less deep."""
        self._history.enter(move, ply)
        self._pruner.enter(ply, is_first)
        self._game.fast_play(move)
        depth -= 1
        if self._pruner.is_active and self._game.fast_must_answer():
            reduction = max(reduction - 1, 0)
            depth += self._pruner.extends and ply + 1 + depth < self._horizon
        if is_first:
            score = self._search_child(seat, depth, ply + 1, alpha, beta)
        else:
            # Showing that a move is no better is cheaper than finding its score.
            score = self._search_child(seat, depth - reduction, ply + 1, alpha, alpha + 1)
            if reduction and score > alpha:
                score = self._search_child(seat, depth, ply + 1, alpha, alpha + 1)
            if alpha < score < beta:
                score = self._search_child(seat, depth, ply + 1, alpha, beta)
        self._game.fast_undo()
        return score

    def _prunes_move(
        self, picker: MovePicker, move: int, depth: int, reduction: int, deficit: int, improving: bool
    ) -> bool:
        """Futility pruning: whether to pass over a late move, with the static evaluation `deficit` below alpha."""
        pruner, left = self._pruner, depth - 1 - reduction
        if not picker.is_quiet:
            if not self._game.fast_loses(move, pruner.noisy_see_margin(depth)):
                return False
        elif pruner.is_past_move_count(depth, picker.taken, improving) or pruner.is_futile(deficit, depth - 1):
            picker.keep_only_threats()
        elif not pruner.is_futile(deficit, left) and not self._game.fast_loses(move, pruner.quiet_see_margin(left)):
            return False
        return not self._game.fast_forces_answer(move)

    def _null_move(self, depth: int, ply: int, beta: int, static_eval: int) -> int:
        """Null move pruning: a bound, if the side to move reaches `beta` even without a move. Otherwise `INFINITE`."""
        seat, earlier = self._game.fast_to_move(), self._null_move_ply
        if not self._pruner.null_moves or depth < 3 or earlier == ply - 1 or not self._game.fast_skip_turn():
            return INFINITE
        self._history.enter(NO_MOVE, ply)
        self._pruner.enter(ply, True)
        self._null_move_ply = ply
        left = self._pruner.null_move_depth(static_eval - beta, depth)
        score = self._search_child(seat, left, ply + 1, beta - 1, beta)
        self._null_move_ply = earlier
        self._game.fast_undo()
        if score >= beta and depth >= VERIFIED_DEPTH:
            # In zugzwang any real move is worse than none, so a search of them has to agree.
            self._null_move_ply = ply - 1
            score = min(score, self._search(left + 1, ply, beta - 1, beta))
            self._null_move_ply = earlier
        if score < beta:
            return INFINITE
        self._heuristic_scores += 1
        return score if score < WIN else beta  # a win after a move that does not exist proves nothing

    def _probcut(self, depth: int, ply: int, beta: int) -> int:
        """Buro's ProbCut: a bound, if a shallow search is so far from `beta` that a deep one would hardly cross it.

        Otherwise `INFINITE`.
        """
        if self._game.fast_must_answer() or self._game.fast_is_over():
            return INFINITE
        margin, shallow = self._probcut_margin + depth * self._probcut_margin_per_ply, shallow_depth(depth)
        score = self._evaluator.estimate()
        if score >= beta:
            if shallow:
                score = self._search(shallow, ply, beta + margin - 1, beta + margin)
            if score >= beta + margin:
                self._heuristic_scores += 1
                return score - margin if score < WIN else score
        elif shallow or score < beta - margin:
            score = self._search(shallow, ply, beta - margin - 1, beta - margin)
            if score < beta - margin:
                self._heuristic_scores += 1
                return score + margin if score > -WIN else score
        return INFINITE

    def _search_child(self, seat: int, depth: int, ply: int, alpha: int, beta: int) -> int:
        """The score for `seat`, which has just moved and may be to move again."""
        if self._game.fast_to_move() == seat:
            return self._search(depth, ply, alpha, beta)
        return -self._search(depth, ply, -beta, -alpha)

    def _quiesce_within_ration(self, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Where noisy moves or threats never die down, the rest of the iteration follows them ever less far."""
        if ply <= self._iteration_depth:
            self._spare_nodes = min(self._spare_nodes + EARNED_NODES, SAVED_NODES_PER_PLY * self._quiescence_plies)
        while True:
            score = self._quiesce(depth, ply, alpha, beta)
            if self._spare_nodes >= 0:
                return score
            self._ration(self._quiescence_plies >> 1)
            self._horizon = min(self._horizon, self._iteration_depth + self._quiescence_plies // 3)

    def _ration(self, plies: int) -> None:
        self._quiescence_plies, self._spare_nodes = plies, SAVED_NODES_PER_PLY * plies

    def _quiesce(self, depth: int, ply: int, alpha: int, beta: int) -> int:
        """Quiescence search: past the depth, play on through noisy moves until the evaluation can be believed."""
        self._tick()
        self._pv_lengths[ply] = 0
        if self._game.fast_is_over():
            return self._outcome(ply)
        self._heuristic_scores += 1
        if not self._selective or depth <= -self._quiescence_plies:
            return self._evaluator.estimate()

        # Unless it has to answer, the side to move may stand pat, and decline every noisy move.
        forced = self._game.fast_must_answer()
        best = -INFINITE if forced else self._corrected_eval()
        if best >= beta:
            return best
        moves = self._picker(ply).moves
        count = self._game.fast_moves(moves) if forced else self._game.fast_noisy_moves(moves)
        if count == 0:
            return best
        seat = self._game.fast_to_move()
        self._game.fast_rank(moves, count, depth)
        needed = 0 if forced or alpha > WIN else self._pruner.needed_gain(alpha - best)
        for index in range(count):
            move = moves.take_best(index, count)
            if self._pruner.futility and forced and moves.ranks[index] < NOISY_RANK and best > alpha:
                break  # one good way out of the threat is enough
            if needed > 0 and self._game.fast_loses(move, -needed) and not self._game.fast_forces_answer(move):
                best = max(best, alpha)  # all that is known is that it falls short
                continue
            self._game.fast_play(move)
            self._spare_nodes -= 1
            if self._game.fast_to_move() == seat:
                score = self._quiesce(depth - 1, ply + 1, max(alpha, best), beta)
            else:
                score = -self._quiesce(depth - 1, ply + 1, -beta, -max(alpha, best))
            self._game.fast_undo()
            best = max(best, score)
            if best >= beta or self._spare_nodes < 0:
                break
        return best

    def _tick(self) -> int:
        """`Control.tick`, in a form that the compiler inlines."""
        if self._control.nodes >= self._control.next_poll:
            self._control.poll()
        self._control.nodes += 1
        return 0

    def _outcome(self, ply: int) -> int:
        score = self._evaluator.outcome(ply)
        self._path_draws += score == 0 and self._depends_on_history
        return score

    def _corrected_eval(self) -> int:
        score = self._evaluator.estimate()
        return score + self._pruner.correction_history.correction(self._game) if self._pruner.futility else score

    def _is_table_cutoff(self, depth: int, score: int, alpha: int, beta: int) -> bool:
        """Whether the entry just found settles this node. On the principal variation none does, to keep it whole."""
        if self._table is None or not self._trusts_table or beta - alpha > 1:
            return False
        if self._table.depth < depth and self._table.flags & HEURISTIC:
            return False
        if self._table.depth > depth and not self._selective:  # it saw further than minimax would
            return False
        return self._table.flags & (LOWER if score >= beta else UPPER) != 0

    def _update_pv(self, ply: int, move: int) -> None:
        length = self._pv_lengths[ply + 1]
        self._pv[ply * MAX_PLY] = move
        for index in range(length):
            self._pv[ply * MAX_PLY + 1 + index] = self._pv[(ply + 1) * MAX_PLY + index]
        self._pv_lengths[ply] = length + 1

    def _picker(self, ply: int) -> MovePicker:
        while len(self._pickers) <= ply:
            picker = MovePicker(self._game, self._history, self._table, len(self._pickers), self._pruner.is_active)
            self._pickers.append(picker)
        return self._pickers[ply]
