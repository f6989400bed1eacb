"""A space goes out as JSON Lines, and comes back the same."""

import io
import json
import re

import pytest

from fieldmem_core import FieldMemory, InputError, Message, NotFoundError
from tests.helpers import fill, ids, run_python
from tests.store.test_released_formats import NOW, contents, old  # noqa: F401 - a fixture

CLI = "from fieldmem_core.cli.main import main; main()"
QUESTIONS = (
    "Do I have pets?",
    "What is for dinner?",
    "Where is my desk?",
    "heat a mug",
    "How are dates written?",
)


def exported(space):
    space.export(out := io.StringIO())
    return out.getvalue()


def plain(found):
    """Less the numbers that a store gives its logs' entries."""
    return re.sub(r"(repair|adjustment)-\d+", "", json.dumps(found["ada"]))


@pytest.mark.both_back_ends
def test_an_empty_store_gets_the_same_space_and_the_same_recall(old, folder, tmp_path):  # noqa: F811
    with FieldMemory(old, database=None, chroma=None) as source, FieldMemory(folder) as target:
        before, after = source.space("ada"), target.space("ada")
        target.space("other").add("So that the keys differ")
        count = before.export(tmp_path / "ada.jsonl")
        reports = [after.import_file(tmp_path / "ada.jsonl", couplings=True) for _ in range(2)]
        assert [(each.added, each.skipped) for each in reports] == [(count, 0), (0, count)]
        assert plain(contents(target)) == plain(contents(source)) and exported(after) == exported(before)
        assert after.field("2025-03-09") == before.field("2025-03-09")
        for question in QUESTIONS:
            hits, again = (space.recall(question, now=NOW) for space in (before, after))
            assert ids(again) == ids(hits)
            assert [hit.score for hit in again] == pytest.approx([hit.score for hit in hits], abs=1e-4)
        assert (
            after.thread("t").commit([Message("user", "Weather in Oslo?"), Message("assistant", "Sleet.")])
            == []
        )


def test_the_command_writes_to_standard_output_whatever_its_encoding(ada, folder, tmp_path):
    ada.add("Käse\u2028🧀\x9b", id="a")
    written = run_python(
        CLI, "--store", folder, "export", "--space", "ada", env={"PYTHONIOENCODING": "ascii"}
    ).stdout
    assert [json.loads(line)["type"] for line in written.splitlines()] == ["space", "memory", "end"]
    (tmp_path / "out.jsonl").write_text("\ufeff" + written.replace("\n", "\r\n\r\n"), encoding="utf-8")
    run_python(CLI, "--store", folder, "import", tmp_path / "out.jsonl", "--space", "bob")
    with FieldMemory(folder) as memory:
        assert memory.space("bob").get("a").text == ada.get("a").text


@pytest.mark.parametrize(
    ("part", "changed", "cause"),
    [
        ('{"type": "end"}\n', "", "cut short"),
        ('{"type": "end"}\n', '{"type": "end"}\n{"type": "end"}', "Line 8: an export has one space"),
        ('"fieldmem_export": 2', '"fieldmem_export": 3', "newer"),
        ('"id": "tax"', '"id": "parrot"', "Line 4: the id 'parrot' stands twice"),
        ('"id": "tax"', '"id": "tax", "colour": 1', "Line 4: colour"),
        ('"id": "tax"', '"id": "tax", "detail": {}', "Line 4: its detail"),
        ('"id": "tax"', '"id": "taken"', "Line 4: the id 'taken' already"),
        ('"id": "tax",', '"id": "tax"', "Line 4: Invalid JSON"),
    ],
)
def test_a_damaged_export_adds_nothing(memory, ada, tmp_path, part, changed, cause):
    (tmp_path / "ada.jsonl").write_text(exported(fill(ada)).replace(part, changed))
    memory.space("bob").add("Mine", id="taken")
    with pytest.raises(InputError, match=cause):
        memory.space("bob").import_file(tmp_path / "ada.jsonl")
    assert memory.space("bob").count() == 1


def test_a_misspelt_space_is_no_empty_export(ada, tmp_path):
    with pytest.raises(NotFoundError):
        ada.export(tmp_path / "ada.jsonl")
    assert not (tmp_path / "ada.jsonl").exists()


def test_an_export_never_replaces_the_store(ada, folder):
    with pytest.raises(InputError, match="store's own"):
        fill(ada).export(folder / "fieldmem.sqlite3")
    assert ada.count() == 5


def test_a_mistyped_space_is_pointed_out(ada, folder):
    fill(ada)
    assert (
        "'adaa' holds nothing" in run_python(CLI, "--store", folder, "erase", "--space", "adaa", "-y").stderr
    )
    assert run_python(CLI, "--store", folder, "spaces").stdout == "ada\n"
