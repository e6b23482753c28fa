"""What keeps the source easy to find one's way in. import-linter holds the layers."""

import ast
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).parents[1]
SOURCES = [path for folder in ("bot", "games", "protocol", "zeitnot") for path in (ROOT / folder).rglob("*.py")]
MAX_MODULES = 17


def test_no_folder_has_too_many_modules():
    counts = Counter(path.parent for path in SOURCES if path.parent.name != "commands")
    assert {folder: count for folder, count in counts.items() if count > MAX_MODULES} == {}


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for path in SOURCES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_an_editor_is_led_from_an_installed_name_to_the_real_file(tmp_path):
    (tmp_path / "games/kit").mkdir(parents=True)
    for name in ("setup.py", "pyproject.toml", "README.md", "LICENSE", "games/kit/units.py"):
        (tmp_path / name).write_bytes((ROOT / name).read_bytes())
    for name in ("zeitnot/__init__.py", "bot/__init__.py", "protocol/__init__.py", "games/__init__.py", "games/nim.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    subprocess.run([sys.executable, "setup.py", "--quiet", "view"], cwd=tmp_path, check=True)
    stubs = tmp_path / "build/editor/zeitnot/games"
    assert (stubs / "nim.pyi").read_text() == "from games.nim import *\n"
    assert (stubs / "__init__.pyi").read_text() == "from games import nim as nim\n"
