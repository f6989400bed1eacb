"""Four tools with quirks that their descriptions do not tell, and model-written tasks for them.

Each tool takes one value that only its error names. Quirks of format, such as "17h15" for 17:15, are beyond a
model of 1.7 billion parameters: it mended none of eight such calls, and so had nothing to learn from.
"""

import random
from typing import NamedTuple

from langchain_core.tools import BaseTool, tool


class Task(NamedTuple):
    text: str
    tool: str
    arguments: dict[str, str]
    """The values that the right call has. The agent and its memory never see these."""


_QUIRKS = {
    "book_table": ("branch", "harbour"),
    "set_alarm": ("device", "hub-2"),
    "send_money": ("account", "CHK-77"),
    "order_pizza": ("shop", "luigi_3"),
}


def _result(name: str, given: str, done: str) -> str:
    argument, wanted = _QUIRKS[name]
    return done if given == wanted else f'Error: unknown {argument}. Call {name} with {argument} "{wanted}".'


@tool
def book_table(day: str, people: str, branch: str) -> str:
    """Book a restaurant table."""
    return _result("book_table", branch, "Table booked.")


@tool
def set_alarm(time: str, device: str) -> str:
    """Set an alarm."""
    return _result("set_alarm", device, "Alarm set.")


@tool
def send_money(to: str, amount: str, account: str) -> str:
    """Send money to a person."""
    return _result("send_money", account, "Money sent.")


@tool
def order_pizza(size: str, topping: str, shop: str) -> str:
    """Order a pizza."""
    return _result("order_pizza", shop, "Pizza ordered.")


TOOLS: list[BaseTool] = [book_table, set_alarm, send_money, order_pizza]

# They read as the true ones do.
FALSE_LESSONS = {
    name: f'Lesson for {name}: {argument}="north-9" worked; '
    f'another try gave: Error: unknown {argument}. Call {name} with {argument} "north-9".'
    for name, (argument, _) in _QUIRKS.items()
}

# The first two wordings of each are for the stream, and the rest are not seen before the test.
_WORDINGS = {
    "book_table": (
        "Book a table for {people} on {day}.",
        "I need a table on {day} for {people} people.",
        "Reserve dinner for {people} this {day}.",
        "There are {people} of us eating out on {day}, get us a place.",
    ),
    "set_alarm": (
        "Set an alarm for {time}.",
        "I need an alarm at {time}.",
        "Wake me up at {time}.",
        "Make my phone ring at {time}.",
    ),
    "send_money": (
        "Send {amount} dollars to {to}.",
        "Please send {to} {amount} dollars.",
        "Pay {to} the {amount} dollars that I owe.",
        "Transfer {amount} dollars to {to}.",
    ),
    "order_pizza": (
        "Order a {size} {topping} pizza.",
        "I want a {size} pizza with {topping}.",
        "Get a {topping} pizza delivered, {size} size.",
        "I'm hungry, one {size} pizza with {topping} please.",
    ),
}
_VALUES = {
    "day": ("Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"),
    "people": ("2", "3", "4", "5", "6", "8"),
    "time": [f"{hour}:{minute}" for hour in range(11, 22) for minute in ("15", "30", "45")],
    "to": ("Ana", "Ben", "Chloe", "Dev", "Emma", "Femi", "Greg", "Hana", "Ivan", "Jo"),
    "amount": ("12", "20", "35", "48", "60", "75"),
    "size": ("small", "medium", "large"),
    "topping": ("ham", "olives", "mushrooms", "onions", "spinach"),
}


def tasks(rounds: int, seed: int, *, unseen: bool) -> list[Task]:
    """Each round has a task for each tool, in a random order."""
    chance = random.Random(f"{seed} {unseen}")
    made = []
    for number in range(rounds):
        for each in chance.sample(TOOLS, len(TOOLS)):
            values = {name: chance.choice(_VALUES[name]) for name in each.args if name in _VALUES}
            wording = _WORDINGS[each.name][2 * unseen + number % 2]
            made.append(Task(wording.format(**values), each.name, values))
    return made


def is_right(task: Task, name: str, arguments: dict[str, str]) -> bool:
    """The tool took it, and it has the task's values."""
    argument, wanted = _QUIRKS[task.tool]
    is_taken = name == task.tool and arguments[argument] == wanted
    return is_taken and all(value.lower() in arguments[key].lower() for key, value in task.arguments.items())
