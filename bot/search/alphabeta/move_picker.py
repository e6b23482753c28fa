"""Hands alpha-beta the moves of one position, the most promising first."""

from zeitnot.bot.search.alphabeta.history import History
from zeitnot.bot.search.alphabeta.transposition_table import TranspositionTable
from zeitnot.games.kit.fast_game import NOISY_RANK, FastGame, MoveList

NO_MOVE = -1
TABLE_MOVE_RANK = 1 << 20
TABLE_MOVE, NOISY_MOVES, ALL_MOVES, NO_MORE = range(4)  # the stages


class MovePicker:
    """One serves each ply. Where the game `stages_moves`, those of a later stage are not generated until needed.

    Without `tells_noisy`, the game's ranks do not mark noisy moves, and all count as quiet.
    """

    def __init__(
        self, game: FastGame, history: History, table: TranspositionTable | None, ply: int, tells_noisy: bool
    ) -> None:
        self._game = game
        self._history = history
        self._table = table
        self._ply = ply
        self._is_staged = game.stages_moves
        self._noisy_rank = NOISY_RANK if tells_noisy else TABLE_MOVE_RANK // 4
        self.moves = MoveList()  # the first `taken` have been handed out
        self._batch = MoveList() if self._is_staged else self.moves
        self.taken = self._count = self._stage = self._depth = self._seat = self._table_move = 0
        self.rank = 0  # of the last move handed out: the game's, plus its history score if it is quiet
        self.is_quiet = self.is_late = False  # the same. Sacrifices are late without being quiet
        self._has_dropped = False

    def start(self, depth: int, seat: int, table_move: int) -> None:
        """`table_move` is the low 16 bits of what an earlier search found best, and may be anything."""
        self._depth, self._seat, self._table_move = depth, seat, table_move
        self.taken = self._count = 0
        self._has_dropped = False
        self._stage = TABLE_MOVE if self._is_staged else ALL_MOVES

    def next_move(self) -> int:
        """`NO_MOVE` once there is none left."""
        while self.taken == self._count:
            if self._stage == NO_MORE:
                return NO_MOVE
            self._add(self._generate())
            self._stage += 1
        move = self.moves.take_best(self.taken, self._count)
        self.rank = self._rank_at(self.taken)
        self.is_quiet, self.is_late = abs(self.rank) < self._noisy_rank, self.rank < self._noisy_rank
        self.taken += 1
        return move

    def _rank_at(self, index: int) -> int:
        rank = self.moves.ranks[index]
        return rank - TABLE_MOVE_RANK if rank > TABLE_MOVE_RANK // 2 else rank

    def _generate(self) -> int:
        """Fill the batch with this stage's moves, less those of earlier ones, and return their count."""
        batch = self._batch
        if self._stage == TABLE_MOVE:
            batch.items[0] = self._table_move
            return 1 if self._table_move != NO_MOVE and self._game.fast_is_legal(self._table_move) else 0
        count = self._game.fast_noisy_moves(batch) if self._stage == NOISY_MOVES else self._game.fast_moves(batch)
        for earlier in range(self._count):
            for index in range(count):
                if batch.items[index] == self.moves.items[earlier]:
                    count -= 1
                    batch.items[index] = batch.items[count]
                    break
        return count

    def _expect_entries(self, count: int) -> int:
        """An entry of the table takes longer to come from memory than a whole node takes, so ask for them now."""
        for index in range(count):
            key = self._game.fast_key_after(self._batch.items[index])
            if not key or self._table is None:
                break
            self._table.expect(key)
        return 0

    def _add(self, count: int) -> int:
        if self._depth > 1:  # no search at depth 0 looks into the table
            self._expect_entries(count)
        self._game.fast_rank(self._batch, count, self._depth)
        for index in range(count):
            move, rank = self._batch.items[index], self._batch.ranks[index]
            if abs(rank) < self._noisy_rank:
                rank += self._history.score(move, self._seat, self._ply)
            if move & 0xFFFF == self._table_move:
                rank += TABLE_MOVE_RANK
            self.moves.items[self._count], self.moves.ranks[self._count] = move, rank
            self._count += 1
        return 0

    def was_quiet(self, move: int) -> bool:
        """Of a move that has been handed out."""
        for index in range(self.taken):
            if self.moves.items[index] == move:
                return abs(self._rank_at(index)) < self._noisy_rank
        return False

    def keep_only_threats(self) -> int:
        """Of the moves that are left, drop all but sacrifices and those that force an answer. The last one was late."""
        if self._stage == NO_MORE and not self._has_dropped:
            self._has_dropped, kept = True, self.taken
            for index in range(self.taken, self._count):
                if self.moves.ranks[index] <= -NOISY_RANK or self._game.fast_forces_answer(self.moves.items[index]):
                    self.moves.items[kept], self.moves.ranks[kept] = self.moves.items[index], self.moves.ranks[index]
                    kept += 1
            self._count = kept
        return 0

    def note_cutoff(self) -> int:
        """The last move has refuted the line that led here."""
        if self.is_quiet:
            self._history.reward(self.moves.items[self.taken - 1], self._seat, self._ply, self._depth)
            for index in range(self.taken - 1):
                if abs(self._rank_at(index)) < self._noisy_rank:
                    self._history.penalise(self.moves.items[index], self._seat, self._ply, self._depth)
        return 0
