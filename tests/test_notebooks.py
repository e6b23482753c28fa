"""In a real Jupyter kernel."""

import queue
import textwrap
import time

import pytest

from tests.support.commands import ROOT
from tests.support.processes import children, interpreter

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
manager = pytest.importorskip("jupyter_client.manager")


@pytest.fixture(autouse=True)
def private_jupyter(tmp_path, monkeypatch):
    """So that the kernel is this Python, whatever kernels the developer has installed."""
    for variable in ("JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    monkeypatch.chdir(tmp_path)


def test_the_first_lesson_runs_from_top_to_bottom():
    notebook = nbformat.read(ROOT / "examples" / "first_lesson.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "it is kept without outputs"
    nbclient.NotebookClient(notebook).execute()
    shown = [cell.outputs[-1]["data"] for cell in cells]
    assert all("text/html" in data or "image/svg+xml" in data for data in shown)
    page = "".join(data.get("text/html", "") for data in shown)
    for claim in ("No mistakes found", "A is stronger", "Selection", "alpha-beta"):
        assert claim in page
    assert "[%" not in page
    assert "Traceback" not in str([cell.outputs for cell in cells])


class Kernel:
    def __init__(self):
        self.manager, self.client = manager.start_new_kernel(kernel_name="python3")

    def start(self, source):
        return self.client.execute(textwrap.dedent(source), allow_stdin=True, stop_on_error=False)

    def finish(self, request, typed=()):
        """All that the cell showed, as text."""
        shown, typed = [], list(typed)
        while True:
            if typed and self.client.stdin_channel.msg_ready():
                self.client.get_stdin_msg()
                self.client.input(typed.pop(0))
            try:
                message = self.client.get_iopub_msg(timeout=0.05)
            except queue.Empty:
                continue
            if message["parent_header"].get("msg_id") == request and message["msg_type"] != "execute_input":
                content = message["content"]
                if content.get("execution_state") == "idle":
                    return "\n".join(shown)
                shown += [content.get("text", ""), content.get("ename", ""), content.get("evalue", "")]
                shown += content.get("data", {}).values()

    def run(self, source, typed=()):
        return self.finish(self.start(source), typed)

    def children(self):
        return children(interpreter(self.manager.provisioner), recursive=True)


@pytest.fixture
def kernel():
    started = Kernel()
    try:
        started.run("import zeitnot")
        yield started
    finally:
        started.client.stop_channels()
        started.manager.shutdown_kernel(now=True)


def test_cells(kernel):
    ask = "print('it plays', zeitnot.analyse(zeitnot.TicTacToe(), mine, movetime=0.2).move)"
    kernel.run("def corner(): return 'a1'\ndef mine(game, seconds): return corner()")
    assert "it plays a1" in kernel.run(ask)
    kernel.run("def corner(): return 'c3'")
    assert "it plays c3" in kernel.run(ask)
    kernel.run("def mine(game, seconds):\n    yield 'b2'\n    while True: pass")
    assert "it plays b2" in kernel.run(ask)

    kernel.run("def mine(game, seconds):\n    moves = []\n    return moves[0]")
    assert 'File "Cell In[8]", line 3, in mine\n    return moves[0]' in kernel.run(ask)
    kernel.run("log = open('log.txt', 'w')\ndef mine(game): log.write('x')")
    assert "it uses `log`" in kernel.run(ask)

    shown = kernel.run("zeitnot.match('human', 'human', 'tictactoe').wins", typed=["a1", "a2", "b1", "b2", "c1"])
    assert (shown.count("A position of TicTacToe"), "human wins." in shown) == (6, True)
    assert not kernel.children()


def test_an_interruption_leaves_no_worker(kernel, tmp_path):
    kernel.run("def stuck(game):\n    open('begun', 'w').close()\n    while True: pass")
    for call in (
        "zeitnot.match(zeitnot.agent(stuck, depth=1), 'random')",
        "kept = zeitnot.Analyser('othello', stuck); kept.analyse(depth=1)",
    ):
        request = kernel.start(call)
        while not (tmp_path / "begun").exists():
            time.sleep(0.01)
        assert kernel.children()
        kernel.manager.interrupt_kernel()
        assert "KeyboardInterrupt" in kernel.finish(request)
        assert not kernel.children()
        (tmp_path / "begun").unlink()
