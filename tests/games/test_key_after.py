"""A wrong `fast_key_after` changes no answer, and only slows the search. So no other test would notice."""

import json
import os
import subprocess
import sys

COUNT = """
import json
from collections import Counter

from tests.support.random_play import positions

counts = Counter()
for word in ("othello", "checkers", "chess"):
    for game in positions(word, seed=1, limit=70):
        for text in game.legal_moves():
            move = game.fast_parse(text)
            foreseen = game.fast_key_after(move)
            game.fast_play(move)
            counts[f"{word} {'right' if foreseen == game.fast_key() or text == 'pass' else 'wrong'}"] += 1
            game.fast_undo()
print(json.dumps(counts))
"""


def test_the_key_after_a_move_is_foreseen(uncompiled, tmp_path):
    """Python can call the `fast_` methods only in the uncompiled build."""
    output = subprocess.check_output([sys.executable, "-c", COUNT], env=os.environ | uncompiled, cwd=tmp_path)
    counts = json.loads(output)
    assert counts["othello right"] > 200
    assert "othello wrong" not in counts
    assert counts["checkers right"] > 100
    assert "checkers wrong" not in counts
    assert counts["chess right"] > 10 * counts.get("chess wrong", 0)  # it ignores the loss of castling rights
