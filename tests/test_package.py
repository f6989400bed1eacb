"""The shape of the package: its parts, its imports, and its wheel."""

import ast
import inspect
import json
import re
import subprocess
import sys

import pytest

from fieldmem_core import FieldMap, FieldMemory, Space, Thread
from fieldmem_core.recall.confidence import HELPS
from fieldmem_core.recall.rankers.features import GAINS, SOURCES
from fieldmem_core.recall.stages.same_question import LIKENESS
from fieldmem_core.recall.statements.chance import STATEMENT_HELPS
from fieldmem_core.recall.statements.rank import NEEDED
from fieldmem_core.retention.importance import OF_PLACE, OF_TEXT
from fieldmem_core.values.arguments import ITEM_KEYS
from tests.helpers import ROOT, run_python

# A package imports only from those after it. Packages joined by | do not import one another.
ORDER = """
    __main__ > cli > server > adapting > __init__ > api > exchange | maintenance | inspection
    | forgetting > consolidation > conversation > feedback > lessons > context > skills | profile
    > memories > retention | recall > runtime > index > store | models > text | field > config > values
    > errors
"""
LEVEL = {name.strip(): level for level, names in enumerate(ORDER.split(">")) for name in names.split("|")}
BASE = {"text", "field", "config", "values", "errors"}
CORE = ROOT / "fieldmem_core"


def modules(package):
    """Each with the part of the package that it belongs to."""
    for file in (ROOT / package).rglob("*.py"):
        part = file.relative_to(ROOT / package).parts[0].removesuffix(".py")
        yield part, file, ast.parse(file.read_text(encoding="utf-8"))


def imports(package):
    for part, _, tree in modules(package):
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom):
                yield from ((part, f"{node.module}.{alias.name}".split(".")) for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((part, alias.name.split(".")) for alias in node.names)


def test_imports_point_down():
    for part, (top, *rest) in imports("fieldmem_core"):
        assert not top.startswith(("langchain", "langgraph", "llama_index", "fieldmem_l")), part
        assert top != "sqlalchemy" or part in ("store", "index", "runtime"), part
        if top == "fieldmem_core" and rest and rest[0] != part:
            target = rest[0] if rest[0] in LEVEL else "__init__"
            assert LEVEL[target] > LEVEL[part], f"{part} imports {target}"
            if LEVEL[part] <= LEVEL["adapting"]:
                assert LEVEL[target] <= LEVEL["api"] or target in BASE, f"{part} reaches past the API"


@pytest.mark.parametrize(
    ("pattern", "owners"),
    [
        (r"database\.write\(|spaces\.advance", ("runtime/", "store/")),
        (r"\btx\.insert\(|records\.add\(", ("runtime/", "memories/provenance", "exchange/restore")),
        (r"\.change\(.*\bprivate=|replace\(draft.*\bprivate=", ("memories/provenance",)),
        (r"\blinks\.add\(", ("memories/provenance", "memories/states", "exchange/restore")),
    ],
    ids=["writes", "new records", "privacy", "links"],
)
def test_each_promise_has_one_owner(pattern, owners):
    sources = {file.relative_to(CORE).as_posix(): file.read_text("utf-8") for file in CORE.rglob("*.py")}
    users = [name for name, source in sources.items() if re.search(pattern, source)]
    assert users and [name for name in users if not name.startswith(owners)] == []


def test_each_package_opens_with_a_paragraph_and_is_in_the_tree_of_the_docs():
    page = (ROOT / "docs" / "contributing.md").read_text(encoding="utf-8")
    for part, file, tree in modules("fieldmem_core"):
        assert file.name != "__init__.py" or "\n\n" in ast.get_docstring(tree), file
        assert part.startswith("__") or f"`{part}" in page, part


def test_each_public_call_documents_its_arguments():
    for owner in (FieldMemory, Space, Thread, FieldMap):
        for name, method in inspect.getmembers(owner, inspect.isroutine):
            if not name.startswith("_"):
                named = set(re.findall(r"`(\w+)`|^ +(\w+):", method.__doc__, re.M))
                arguments = inspect.signature(method).parameters.keys() - {"self"}
                assert arguments <= {word for pair in named for word in pair}, name


def test_the_keys_of_an_item_are_the_arguments_of_add():
    assert tuple(inspect.signature(Space.add).parameters)[1:] == ITEM_KEYS


def test_each_fitted_weight_has_a_feature_that_says_what_it_means():
    fitted = json.loads((CORE / "models" / "weights.json").read_bytes())
    for features in (SOURCES, GAINS, HELPS, LIKENESS, OF_TEXT, OF_PLACE, NEEDED, STATEMENT_HELPS):
        assert features.names == tuple(fitted[features.group])
        assert all(function.__doc__ for function in features._functions)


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


def test_the_types_that_public_calls_return_can_be_imported():
    import fieldmem_core
    from tests import surface

    owners = {line.split(".")[0] for line in surface.lines() if re.match(r"[A-Z]\w+\.", line)}
    assert "Trial" in owners and owners <= set(fieldmem_core.__all__)
