"""Other languages, under the default embedder and the multilingual one."""

import logging
from datetime import date

import numpy as np
import pytest

from fieldmem_core import FieldMemory
from fieldmem_core.models.embedder import Embedder
from fieldmem_core.text.dates import periods
from tests.helpers import fill, ids
from tests.profile.chats import NOW, clutter, known, prompt_for, say

SATURDAY = date(2025, 3, 15)


@pytest.mark.parametrize(
    ("first", "last", "texts"),
    [
        ("03-14", "03-14", ["gestern", "ayer", "hier soir", "昨天", "昨日"]),
        (
            "03-13",
            "03-13",
            ["the day before yesterday", "vorgestern", "anteayer", "avant-hier", "前天", "一昨日"],
        ),
        ("03-12", "03-12", ["vor drei Tagen", "hace 3 días", "il y a trois jours", "三天前", "3日前"]),
        ("03-11", "03-11", ["on Tuesday", "am Dienstag", "el martes", "mardi dernier", "周二", "火曜日に"]),
        (
            "03-04",
            "03-04",
            ["Tuesday last week", "letzte Woche Dienstag", "上周二", "先週の火曜日", "on the 4th"],
        ),
        ("03-03", "03-09", ["letzte Woche", "la semana pasada", "la semaine dernière", "上周", "先週"]),
        ("03-03", "03-09", ["from 3 to 9 March", "between March 3rd and March 9th", "vom 3. bis 9. März"]),
        (
            "03-03",
            "03-09",
            ["del 3 al 9 de marzo", "du 3 au 9 mars", "3月3日到3月9日", "3月3日から3月9日まで"],
        ),
        ("02-01", "02-28", ["im Februar", "el mes pasado", "je parlais en février", "二月", "先月"]),
        ("03-10", "03-15", ["in den letzten fünf Tagen", "los últimos 5 días", "ces cinq derniers jours"]),
        ("02-22", "02-22", ["twenty-one days ago", "twenty one days ago", "二十一天前", "２１日前"]),
        ("03-13", "03-13", ["48 hours ago"]),
        ("03-07", "03-10", ["from Friday to Monday"]),
        ("03-05", "03-11", ["from Wednesday to Tuesday"]),
        ("03-04", "03-15", ["after 3 March"]),
        ("03-10", "03-15", ["since Monday", "最近五天", "過去5日間"]),
    ],
)
def test_periods(first, last, texts):
    expected = [(date.fromisoformat(f"2025-{first}"), date.fromisoformat(f"2025-{last}"))]
    assert {text: periods(text, SATURDAY, looks_back=True) for text in texts} == dict.fromkeys(
        texts, expected
    )


@pytest.mark.parametrize(
    "text",
    [
        "Ich bin hier und das ist gut",
        "a mission to Mars",
        "every Tuesday",
        "十分好",
        "1.5 years ago",
        "一百二十天前",
    ],
)
def test_words_that_only_look_like_dates(text):
    assert periods(text, SATURDAY) == []


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Моя кошка любит рыбу", "Чем кормить кошку?"),
        ("Мой кот спит на окне", "Что ты знаешь о коте?"),
        ("私の猫の名前はタマです", "猫の名前は何ですか？"),
    ],
)
def test_the_default_embedder_finds_them_by_their_words(ada, said, asked):
    say(clutter(ada), said, 3)
    assert said in prompt_for(ada, asked).memory


def test_a_bare_day_is_a_request_for_that_day(ada):
    told = say(clutter(ada), "Wir haben den Mietvertrag geprüft", 199)
    assert ids(prompt_for(ada, "gestern").hits) == [told.id]


def test_a_space_that_does_not_suit_its_embedder_is_named_once(memory, ada, caplog):
    fill(memory.space("english")).recall("Где моя кошка?")
    ada.add_many([{"text": f"Termin {number} ist am Montag beim Zahnarzt"} for number in range(9)])
    with caplog.at_level(logging.WARNING):
        for _ in range(2):
            ada.recall("Wann ist der Termin?")
    [warning] = caplog.messages
    assert "'ada'" in warning and 'embedder="multilingual"' in warning


def test_the_multilingual_embedder_reads_statements_and_finds_across_languages(folder):
    lasting = [
        "Ich habe eine schwere Erdnussallergie",
        "Vivo en Sevilla con mi mujer",
        "Je travaille comme infirmière",
        "我的猫叫小白",
        "私は卵アレルギーです",
    ]
    with FieldMemory(folder, embedder="multilingual") as memory:
        ada = memory.space("ada")
        for day, text in enumerate([*lasting, "Wie hoch ist der Eiffelturm?", "今天天气怎么样？"]):
            say(ada, text, day)
        memory._store.statement_queue.head(patient=True)
        assert set(known(ada)) <= set(lasting) and len(known(ada)) >= 4
        assert ada.recall("What is my cat called?", 1, now=NOW)[0].text == "我的猫叫小白"
        memory._store._has_written = False


@pytest.mark.slow
def test_the_multilingual_embedder_agrees_with_its_reference():
    texts = ["Wo wohne ich?", "我的猫叫小白，它喜欢吃鱼。" * 9, "hi"]
    reference = Embedder("ibm-granite/granite-embedding-107m-multilingual").documents(texts)
    assert np.vecdot(Embedder("multilingual").documents(texts), reference).min() > 0.999


@pytest.mark.slow
def test_a_model_by_name_gets_its_prefixes_and_reads_past_its_limit():
    from sentence_transformers import SentenceTransformer

    e5 = Embedder("intfloat/e5-small-v2")
    expected = SentenceTransformer("intfloat/e5-small-v2").encode(["passage: a cat", "query: a cat"])
    assert np.allclose([e5.documents(["a cat"])[0], e5.query("a cat")], expected, atol=1e-5)
    short = Embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    one, other = short.documents([f"{'1, 2, 3; ' * 60}{end}" for end in ("my cat is ill", "the tax is due")])
    assert one @ other < 0.999
