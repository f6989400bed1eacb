"""The shape of the package: its rooms, its imports, and its wheel."""

import ast
import subprocess
import sys

import pytest

from tests.helpers import ROOT, run_python

# Imports point down this list. Rooms of one level that are marked apart do not import one another.
LEVELS = [
    ("cli __main__", False),
    ("ui mcp", True),
    ("__init__ adapting", False),
    ("memory space facets thread maps", False),
    ("exchange", False),
    ("workflows", False),
    ("recall window lifecycle repair skills admission", True),
    ("index", False),
    ("store models", True),
    ("field graph text formats", True),
    ("records cases messages config checks errors arrays twins weights", False),
]
LEVEL = {room: (level, apart) for level, (rooms, apart) in enumerate(LEVELS) for room in rooms.split()}


def imports(package):
    for file in (ROOT / package).rglob("*.py"):
        room = file.relative_to(ROOT / package).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                yield from ((room, f"{node.module}.{alias.name}".split(".")) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((room, alias.name.split(".")) for alias in node.names)


def test_imports_point_down():
    for room, (top, *rest) in imports("fieldmem_core"):
        assert not top.startswith(("langchain", "langgraph", "llama_index", "fieldmem_l")), room
        if top == "fieldmem_core" and rest and rest[0] != room:
            (level, apart), (target, _) = LEVEL[room], LEVEL.get(rest[0], LEVEL["__init__"])
            assert target > level or (target == level and not apart), f"{room} imports {rest[0]}"
            private = rest[0] in LEVEL and rest[0] not in ("ui", "mcp", "adapting")
            assert room not in ("cli", "ui", "mcp") or not private, f"{room} uses the public surface only"


@pytest.mark.parametrize("adapter", ["fieldmem_langchain", "fieldmem_llamaindex"])
def test_adapters_use_the_public_surface_only(adapter):
    import fieldmem_core
    from fieldmem_core import adapting

    public = {*fieldmem_core.__all__, "adapting", *(f"adapting.{name}" for name in adapting.__all__)}
    assert {".".join(rest) for _, (top, *rest) in imports(adapter) if top == "fieldmem_core"} <= public


def test_importing_and_help_load_nothing_heavy(tmp_path):
    code = """
        import contextlib, sys
        from fieldmem_core import FieldMemory
        from fieldmem_core.cli.main import main
        with contextlib.suppress(SystemExit):
            main()
        heavy = {"jax", "chromadb", "onnxruntime", "torch", "langchain", "llama_index", "tiktoken"}
        assert not heavy & sys.modules.keys(), heavy & sys.modules.keys()
    """
    assert "recall" in run_python(code, "--help", cwd=tmp_path).stdout
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("extra", "hidden"), [("langchain", "langchain"), ("llamaindex", "llama_index")])
def test_a_missing_extra_gives_the_install_command(extra, hidden):
    done = run_python(f"import sys; sys.modules['{hidden}'] = None; import fieldmem_{extra}", check=False)
    assert f'pip install ".[{extra}]"' in done.stderr


def test_the_wheel_works_outside_the_checkout(tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--quiet", "--no-deps", "--no-build-isolation", "--target", site, ROOT]
    subprocess.run([sys.executable, "-m", *install], check=True)
    assert len(list(site.glob("fieldmem_*/py.typed"))) == 3
    code = "import fieldmem_core.cli.main as cli; print(cli.__file__); cli.main()"
    shown = run_python(code, "demo", cwd=tmp_path, env={"PYTHONPATH": str(site)}).stdout
    assert shown.startswith(str(site)) and "field ranking finds it" in shown


def test_the_public_surface_is_the_one_that_was_released():
    from tests import surface

    released, present = set(surface.FILE.read_text().splitlines()), surface.lines()
    assert not released - present, "programs may rely on these"
    assert not present - released, "if these are meant to be public for ever, run python -m tests.surface"
