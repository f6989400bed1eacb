import json

import pytest

from tests.helpers import ROOT, run_python

DEMO = ROOT / "fieldmem_core" / "cli" / "demo.jsonl"


@pytest.fixture
def cli(folder):
    def run(*arguments, check=True):
        return run_python(
            "from fieldmem_core.cli.main import main; main()", "--store", folder, *arguments, check=check
        )

    return run


def test_import_in_one_process_and_recall_in_another(cli, folder):
    tried = cli("import", DEMO, "--dry-run", "--map", "speaker=speaker").stdout
    assert tried.startswith("Would add 38;") and "Speakers: " in tried and "Dates: 2025-" in tried
    assert not folder.exists()
    report = json.loads(cli("import", DEMO, "--space", "mara", "--json").stdout)
    assert (report["added"], report["skipped"], report["formats"]) == (38, 0, ["jsonl"])
    hits = json.loads(
        cli("recall", "What is Mara's parrot called?", "--space", "mara", "-k", 3, "--json").stdout
    )
    answer = next(hit for hit in hits if hit["id"] == "a4")
    assert (answer["speaker"], answer["at"]) == ("Mara", "2025-03-02T18:09:00+00:00")
    assert cli("forget", "a4", "--space", "mara").stdout == "Removed 1.\n"
    assert json.loads(cli("stats", "--json").stdout)["memories"] == 37
    assert json.loads(cli("erase", "--space", "mara", "--json").stdout) == {"removed": 37}


def test_stored_text_cannot_drive_the_terminal_or_break_a_pipe(cli, monkeypatch):
    cli("add", "[bold]red\x1b]0;title\x07 alert 🦜", "--id", "m")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    shown = cli("recall", "alert").stdout
    assert "alert \\U0001f99c" in shown
    assert "[bold]red" in shown and "\x1b" not in shown and "\x07" not in shown


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["recall", "x"], "no fieldmem store"),
        (["add", " "], "empty"),
        (["add", "x", "--at", "soon"], "ISO 8601"),
        (["add", "x", "--metadata", "{"], "not JSON"),
        (["import", "missing.jsonl"], "Cannot read"),
        (["recall"], "Missing argument"),
    ],
)
def test_an_error_is_one_line(cli, arguments, cause):
    done = cli(*arguments, check=False)
    assert done.returncode != 0 and done.stdout == ""
    assert done.stderr.count("\n") == 1 and cause in done.stderr


def test_the_demo_shows_vector_search_missing_what_the_field_finds(cli):
    shown = cli("demo").stdout
    assert "vector ranking misses it" in shown and "field ranking misses it" not in shown
    assert "lit by" in shown


def test_forget_shows_what_would_go_and_takes_several_ids_or_a_thread(cli, memory):
    space = memory.space("default")
    space.add_many(
        {"id": id, "text": f"Door {id} opens with QX4821{n}\x1b", "thread": id} for n, id in enumerate("abc")
    )
    space.set_block("user", "Uses QX48210 at home")
    assert cli("forget", "a", "--dry-run").stdout.splitlines() == [
        "Delete memory [a]: asked for",
        "    Door a opens with QX48210\ufffd",
        "Cut from block [user]: it quotes what goes",
        "    QX48210",
        "Nothing was changed.",
    ]
    assert json.loads(cli("forget", "--thread", "c", "--dry-run", "--json").stdout)[0]["id"] == "c"
    assert cli("forget", "a", "b").stdout == "Removed 2.\n"
    assert "needs an id" in cli("forget", check=False).stderr and space.count() == 1
