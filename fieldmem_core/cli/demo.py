"""Five weeks of chat, and questions whose answers share few words with them."""

import tempfile
from importlib.resources import as_file, files

import typer

from fieldmem_core import FieldMemory
from fieldmem_core.cli.output import hit_lines

SHOWN = 3  # hits of each recall

# Each question with the id of the message that answers it.
QUESTIONS = {
    "What is Mara's parrot called?": "a4",
    "Where did Mara hide the spare key?": "c4",
    "Which food is Mara's brother allergic to?": "e4",
}


def run() -> None:
    """Import the chat into a temporary store, and ask each question under two rankings."""
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
        mara = memory.space("mara")
        with as_file(files(__package__) / "demo.jsonl") as chat:
            mara.import_file(chat)
        typer.echo(f"Stored {mara.count()} messages from five weeks of chat between Mara and Theo.")
        for question, answer_id in QUESTIONS.items():
            typer.secho(f"\n{question}", bold=True)
            for ranking in ("vector", "field"):
                hits = mara.recall(question, SHOWN, ranking=ranking)
                if any(hit.id == answer_id for hit in hits):
                    verdict = typer.style("finds it", fg="green")
                else:
                    verdict = typer.style("misses it", fg="red")
                typer.echo(f"\n  {ranking} ranking {verdict}:\n{hit_lines(hits, mara.timezone)}")
        typer.echo(
            "\nAn answer seldom repeats the words of its question. The field lets a match flow along the\n"
            "conversation, so the turn that asked lights up the turn that answered."
        )
