"""A history in which nothing lasts, to hide statements in, and ways to talk to a space."""

from datetime import datetime, timedelta

from training import sentences

START = datetime(2025, 1, 6, 9)
NOW = START + timedelta(days=200)


def clutter(space, chats=40):
    passing = [each.sentence for each in sentences.written() if not each.lasts and not each.sentence.question]
    items = []
    for number, sentence in enumerate(passing[::71][:chats]):
        turn = {"thread": f"chat{number}", "at": START + timedelta(days=4 * number, hours=5)}
        items += [
            turn | {"role": "user", "text": sentence.text},
            turn | {"role": "assistant", "text": "Here you go."},
        ]
    space.add_many(items)
    return space


def say(space, text, day=0.0, **arguments):
    arguments = {"role": "user", "thread": f"day{int(day)}", "at": START + timedelta(days=day), **arguments}
    return space.add(text, **arguments)


def prompt_for(space, request, max_tokens=None, **arguments):
    messages = [{"role": "user", "content": request}]
    return space.thread("new").prepare(messages, max_tokens, trim=False, now=NOW, **arguments)


def known(space, **arguments):
    return [statement.text for statement in space.profile(now=NOW, **arguments).statements]


def statement(space, word):
    [found] = [each for each in space.statements(None) if word in each.text]
    return found
