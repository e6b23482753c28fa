"""A UCI and GTP engine that misbehaves on order. Usage: flaky_engine.py FOLDER.

At each search it does what FOLDER/order says, once. FOLDER/log gets each command, and FOLDER/pids its processes.
"""

import os
import subprocess
import sys
import time
from pathlib import Path

folder = Path(sys.argv[1])
ANSWERS = {
    "uci": "option name Level type spin default 1 min 0 max 9\nuciok",
    "isready": "readyok",
    "list_commands": "= play\ngenmove\ntime_settings\ntime_left\n" + os.environ.get("MORE_COMMANDS", ""),
    "go": "bestmove h2h3",
    "genmove": "= a1\n",
}


def note(name, text):
    with (folder / name).open("a") as file:
        print(text, file=file)


def misbehave(order):
    if order == "crash":
        os._exit(3)
    print("info depth 1 score cp 5 pv a2a3", flush=True)
    note("pids", subprocess.Popen([sys._base_executable, "-S", "-c", "import time; time.sleep(600)"]).pid)
    note("log", "stalled")
    time.sleep(600)


note("pids", os.getpid())
for line in sys.stdin:
    note("log", line.strip())
    word = line.split()[0]
    answer = ANSWERS.get(word, "" if word in ("ucinewgame", "position", "setoption", "stop") else "=\n")
    if word in ("go", "genmove") and (folder / "order").exists():
        order = (folder / "order").read_text()
        (folder / "order").unlink()
        if order in ("crash", "stall"):
            misbehave(order)
        answer = order
    print(answer, flush=True)
