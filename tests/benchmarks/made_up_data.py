"""Tiny data sets in the schemas of the public ones. All of the content is invented, and model-written."""

import gzip
import json
from datetime import datetime, timedelta
from itertools import product

from benchmarks.datasets import rephrasing_key

POOL_SIZE = 6  # HotpotQA questions; two pools are written
START = datetime(2023, 3, 4, 13, 5)

NAMES = ["Ines", "Tom", "Priya", "Olek", "Wanda", "Yusuf", "Greta", "Hugo", "Lena", "Marco", "Nadia", "Omar"]
NAMES += ["Paula", "Rafi", "Sonja", "Tariq"]
# What is asked in the chat, the reply, a question about it, and a rephrasing of that question.
FACTS = [
    (
        "Any news?",
        "I adopted a parrot yesterday.",
        "When did {} adopt a parrot?",
        "Since when has {} a bird?",
    ),
    ("How is work?", "I teach chemistry now.", "What does {} teach?", "Which subject is {} a teacher of?"),
    ("Been away?", "I took the ferry to Oslo.", "Where did {} take the ferry?", "Where did {} sail to?"),
    ("What's for dinner?", "I am cooking lentil soup.", "Which soup does {} cook?", "What is {}'s soup?"),
    ("Still running?", "No, I hurt my knee.", "What did {} hurt?", "Which injury has {}?"),
    ("What's that noise?", "I am learning the cello.", "What is {} learning?", "Which instrument has {}?"),
    ("New car?", "I bought a green Volvo.", "When did {} buy a Volvo?", "Since when has {} a car?"),
    ("Reading anything?", "I love polar diaries.", "Which diaries does {} love?", "What does {} read?"),
]
TOWNS = ["Arlow", "Brimsey", "Caldmoor", "Dunwick", "Elsby", "Farnock", "Gilmere", "Hartle", "Ibsley"]
TOWNS += ["Jorvale", "Kelder", "Lynmarsh"]
TRADES = [
    "glass",
    "cheese",
    "rope",
    "clocks",
    "paper",
    "boats",
    "wool",
    "cider",
    "salt",
    "bells",
    "ink",
    "tin",
]


def write_all(folder):
    write_locomo(folder)
    write_realtalk(folder)
    write_longmemeval(folder)
    write_hotpotqa(folder)
    write_fever(folder)
    write_procedural(folder)
    write_rephrasings(folder)
    write_requests(folder)
    write_statements(folder)
    return folder


def write_locomo(folder, conversations=3, small_talk=0):
    """Each has 16 messages besides its small talk, 9 answerable questions and an unanswerable one."""
    samples = []
    for number in range(conversations):
        name, friend = NAMES[number], NAMES[number + 1]
        chat = {"speaker_a": name, "speaker_b": friend}
        for sitting, turns in _sittings(name, friend, "text"):
            chat[f"session_{sitting}"] = turns
            chat[f"session_{sitting}_date_time"] = f"{START + timedelta(weeks=sitting):%I:%M %p on %d %B, %Y}"
        chat["session_1"][1]["blip_caption"] = "a photo of a bird in a cage"
        chat["session_4"] += [
            {"speaker": friend, "dia_id": f"D4:{5 + n}", "text": f"Ha, that makes {n}."}
            for n in range(small_talk)
        ]
        trick = {"question": f"What does {friend} teach?", "evidence": ["D1:4"], "category": 5}
        qa = [*_questions(name, category=4), trick]
        samples.append({"sample_id": f"conv-{number}", "conversation": chat, "qa": qa})
    _write(folder / "locomo" / "locomo.json.gz", json.dumps(samples))


def write_realtalk(folder):
    chat = {"name": {"speaker_1": "Zora", "speaker_2": "Viktor"}, "qa": _questions("Zora", category=3)}
    chat["qa"].append({"question": "Who is lost?", "answer": "", "evidence": ["D9:9."], "category": 1})
    for sitting, turns in _sittings("Zora", "Viktor", "clean_text"):
        time = f"{START + timedelta(days=sitting):%d.%m.%Y, %H:%M:%S}"
        chat[f"session_{sitting}"] = [turn | {"date_time": time} for turn in turns]
        chat[f"session_{sitting}_date_time"] = time
    _write(folder / "realtalk" / "Chat_1_Zora_Viktor.json.gz", json.dumps(chat))


def write_longmemeval(folder):
    """Two changes of address to find, and a question with no answer, which the loader leaves out."""
    rows = []
    for id, old, new in (("a", *TOWNS[:2]), ("b", *TOWNS[2:4]), ("c_abs", *TOWNS[4:6])):
        said = [f"I live in {old}.", FACTS[0][1], FACTS[3][1], f"I moved, and now I live in {new}."]
        chats = [
            [
                {"role": "user", "content": text, "has_answer": "live" in text},
                {"role": "assistant", "content": "Thank you for telling me."},
            ]
            for text in said
        ]
        dates = [f"{START + timedelta(weeks=n):%Y/%m/%d (%a) %H:%M}" for n in range(5)]
        rows.append(
            {
                "question_id": id,
                "question_type": "knowledge-update",
                "question": "Where do I live?",
                "question_date": dates.pop(),
                "answer": new,
                "answer_session_ids": ["answer_1", "answer_2"],
                "haystack_dates": dates,
                "haystack_session_ids": ["answer_1", "filler_1", "filler_2", "answer_2"],
                "haystack_sessions": chats,
            }
        )
    _write_lines(folder / "longmemeval" / "longmemeval.jsonl.gz", rows)


def write_requests(folder):
    """Three histories a set, each with an allergy, a fact that changes, and eight requests."""
    said = ["I'm allergic to kiwi", "The shed is painted red", "tell me a joke", "The shed is painted blue"]
    messages = [
        {"id": str(n), "text": text, "role": "user", "thread": str(n), "at": f"2025-01-0{n + 1}"}
        for n, text in enumerate(said)
    ]
    needing = {
        "text": "make me a fruit salad",
        "kind": "explicit",
        "evidence": ["0"],
        "needs": ["allergic to kiwi"],
    }
    changed = {"text": "What colour is the shed?", "kind": "changed", "evidence": ["3"], "stale": ["1"]}
    period = {"text": "What did we discuss on 3 January?", "kind": "period", "evidence": ["2"]}
    for name in ("preferences", "rules", "projects", "changes", "errands", "cues", "periods", "chinese"):
        asked = [{"changes": changed, "periods": period}.get(name, needing) | {"now": "2025-02-01"}] * 8
        rows = [{"id": f"{name}{n}", "messages": messages, "requests": asked} for n in range(3)]
        _write_lines(folder / "requests" / f"{name}.jsonl.gz", rows)


def write_statements(folder):
    turns = [{"text": "I enjoy folk music.", "keep": True, "operation": "preference/add"}]
    turns.append({"text": "Nice weather today.", "keep": False, "operation": "no_memory/None"})
    _write_lines(folder / "statements" / "memora.jsonl.gz", turns)
    _write_lines(
        folder / "statements" / "xpersona.jsonl.gz", [{"language": "En", "persona": ["i keep bees"]}]
    )
    personas = {"user 1 personas": "I am a baker.", "user 2 personas": "I have two cats."}
    _write_lines(folder / "statements" / "synthetic_persona_chat.jsonl.gz", [personas])


def write_hotpotqa(folder):
    rows = [
        {
            "_id": town,
            "question": f"What is made in the town where {name} Vane was born?",
            "answer": trade,
            "type": "bridge",
            "level": "hard",
            "supporting_facts": [[f"{name} Vane", 1], [town, 0]],
            "context": [
                [f"{name} Vane", [f"{name} Vane is a painter.", f" Vane was born in {town}."]],
                [town, [f"{town} is a town that makes {trade}."]],
            ],
        }
        for name, town, trade in zip(NAMES, TOWNS, TRADES, strict=False)
    ]
    _write_lines(folder / "hotpotqa" / "hotpot.jsonl.gz", rows)


def write_fever(folder):
    """Four groups in each file. A written row's id is its original's with seven more digits."""
    for split, towns in (("dev", TOWNS[:4]), ("test", TOWNS[4:8])):
        rows = []
        for number, town in enumerate(towns):
            trades = TRADES[number], TRADES[number + 4]
            for variant, (claimed, stated) in enumerate(product(trades, trades)):
                rows.append(
                    {
                        "id": f"{100 + number}{variant:07}" if variant else str(100 + number),
                        "claim": f"{town} makes {claimed} .",
                        "evidence": f"{town} -LRB- a town -RRB- makes {stated} .",
                        "label": "SUPPORTS" if claimed == stated else "REFUTES",
                    }
                )
        _write_lines(folder / "fever" / f"fever_symmetric_{split}.jsonl.gz", rows)


def write_procedural(folder):
    """24 household episodes of two kinds, and four of an airline's agent."""
    expert, llama = [], []
    kinds = [("heat", "microwave"), ("clean", "sinkbasin")]
    things = ["egg", "mug", "plate", "apple"]
    for (verb, tool), thing, place in product(kinds, things, ["shelf", "cabinet", "table"]):
        kind = f"pick_{verb}_then_place_in_recep"
        name = f"{kind}-{thing.title()}-None-{place.title()}-1"
        opening = f"You are in a kitchen.\nYour task is to: {verb} some {thing} and put it in {place}."
        steps = [f"take {thing} 1", f"go to {tool} 1", f"{verb} {thing} 1 with {tool} 1"]
        steps += [f"go to {place} 1", f"put {thing} 1 in/on {place} 1"]
        turns = [{"from": "human", "value": opening}]
        for step in steps:
            turns += [{"from": "gpt", "value": step}, {"from": "human", "value": "Done."}]
        expert.append({"name": name, "task_type": kind, "conversations": turns})
        log = "".join(f"\n> Think: next.\nOK.\n> {step}\nDone." for step in steps)
        llama.append({"name": name, "result": place != "table", "traj": opening + log})
    airline = []
    for number in range(4):
        arguments = json.dumps({"reservation_id": f"R{number}"})
        calls = [{"function": {"name": name, "arguments": arguments}} for name in ("look_up", "cancel")]
        messages = [
            {"role": "user", "content": f"Please cancel my reservation R{number}."},
            {"role": "assistant", "content": None, "tool_calls": calls},
        ]
        airline.append({"task_id": number, "trial": 0, "reward": 1.0, "traj": messages})
    _write_lines(folder / "procedural" / "alfworld_expert_train.jsonl.gz", expert)
    _write_lines(folder / "procedural" / "alfworld_knowagent_llama-2-13b_D0.jsonl.gz", llama[::3])
    _write(folder / "procedural" / "taubench_gpt-4o-airline.json.gz", json.dumps(airline))


def write_rephrasings(folder):
    """For every other question of LoCoMo and HotpotQA."""
    rephrasings = {}
    for name in NAMES:
        for _, _, question, rephrasing in FACTS[::2]:
            rephrasings[rephrasing_key(question.format(name))] = rephrasing.format(name)
    for name in NAMES[::2]:
        question = f"What is made in the town where {name} Vane was born?"
        rephrasings[rephrasing_key(question)] = f"What does {name} Vane's birthplace produce?"
    (folder / "rephrasings.json").write_text(json.dumps(rephrasings))


def _sittings(name, friend, text_key):
    """Four sittings of two facts each."""
    for sitting in range(1, 5):
        turns = []
        for prompt, reply, _, _ in FACTS[2 * sitting - 2 : 2 * sitting]:
            for speaker, text in ((friend, prompt), (name, reply)):
                turns.append({"speaker": speaker, "dia_id": f"D{sitting}:{len(turns) + 1}", text_key: text})
        yield sitting, turns


def _questions(name, category):
    questions = [
        {
            "question": question.format(name),
            "answer": reply,
            "evidence": [f"D{number // 2 + 1}:{number % 2 * 2 + 2}"],
            "category": category,
        }
        for number, (_, reply, question, _) in enumerate(FACTS)
    ]
    both = f"Which pet and which car has {name}?"
    return [*questions, {"question": both, "answer": "", "evidence": ["D1:2; D4:2"], "category": 1}]


def _write_lines(file, rows):
    _write(file, "".join(json.dumps(row) + "\n" for row in rows))


def _write(file, text):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(gzip.compress(text.encode()))
