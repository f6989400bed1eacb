"""What a model is shown of a user; and then questions whose answers share few words with them."""

import tempfile
import textwrap
from importlib.resources import as_file, files

import typer

from fieldmem_core import FieldMemory, Message, Space
from fieldmem_core.cli.output import hit_lines

SAID = [
    ("2025-01-09", "I live in Graz. Is the Schlossberg lift open in winter?"),
    ("2025-01-21", "how long do I boil an egg"),
    ("2025-02-03", "Skip the satay, I have a severe peanut allergy"),
    ("2025-02-27", "tell me a joke about penguins"),
    ("2025-03-12", "Way too long. Keep your answers short from now on"),
    ("2025-04-02", "my brother is moving to Porto, what's a good leaving present?"),
    ("2025-05-18", "swap the tacos, I can't stand coriander"),
    ("2025-06-07", "I moved to Linz last month and still can't find the kettle"),
    ("2025-06-20", "what's 15% of 240"),
]
REQUEST = "order me a pad thai"
TODAY = "2025-07-01"

SHOWN = 3  # hits of each recall

# Each question with the id of the message that answers it.
QUESTIONS = {
    "What is Mara's parrot called?": "a4",
    "Where did Mara hide the spare key?": "c4",
    "Which food is Mara's brother allergic to?": "e4",
}


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder) as memory:
        _show_the_prompt(memory.space("ada"))
        _compare_rankings(memory.space("mara"))
    typer.echo("\nTo see and correct what is known in a browser, run: fieldmem ui --demo")


def _show_the_prompt(ada: Space) -> None:
    typer.secho("Over six months, Ada said to her assistant:", bold=True)
    for day, text in SAID:
        ada.add(text, role="user", thread=day, at=day)
        typer.echo(f"  {day}  {text}")
    prompt = ada.thread("new").prepare([Message("user", REQUEST)], now=TODAY)
    typer.secho(f'\nNow she asks "{REQUEST}". With no LLM called, the model is shown:', bold=True)
    typer.echo(textwrap.indent(prompt.memory, "  "))


def _compare_rankings(mara: Space) -> None:
    with as_file(files(__package__) / "demo.jsonl") as chat:
        mara.import_file(chat)
    typer.echo(f"\nStored {mara.count()} messages from five weeks of chat between Mara and Theo.")
    for question, answer_id in QUESTIONS.items():
        typer.secho(f"\n{question}", bold=True)
        for ranking in ("vector", "field"):
            hits = mara.recall(question, SHOWN, ranking=ranking)
            if any(hit.id == answer_id for hit in hits):
                verdict = typer.style("finds it", fg="green")
            else:
                verdict = typer.style("misses it", fg="red")
            typer.echo(f"\n  {ranking} ranking {verdict}:\n{hit_lines(hits, mara.timezone)}")
