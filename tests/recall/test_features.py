"""What the field ranking understands, beyond words and meaning."""

from datetime import date

import pytest

from fieldmem_core import FieldMemory, ModelError
from fieldmem_core.text.dates import periods
from tests.conversation.test_commit import chat_of
from tests.helpers import fill, ids
from tests.recall.test_pipeline import DEMO

MONDAY = date(2021, 3, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I saw her yesterday", ["2021-02-28 2021-02-28"]),
        ("last Friday, or last weekend", ["2021-02-26 2021-02-26", "2021-02-27 2021-02-28"]),
        ("next month", ["2021-04-01 2021-04-30"]),
        ("two weeks ago", ["2021-02-15 2021-02-21"]),
        ("in the past 3 days", ["2021-02-26 2021-03-01"]),
        ("on 8th of May, 2020 and MAY 9 2020", ["2020-05-08 2020-05-08", "2020-05-09 2020-05-09"]),
        ("last April, last March", ["2020-04-01 2020-04-30", "2020-03-01 2020-03-31"]),
        ("next February", ["2022-02-01 2022-02-28"]),
        ("I saw her on Friday", ["2021-02-26 2021-02-26"]),
        ("see you on Friday", ["2021-03-05 2021-03-05"]),
        ("Friday, 8 May 2020", ["2020-05-08 2020-05-08"]),
        ("in December", ["2020-12-01 2020-12-31"]),
        ("2019", ["2019-01-01 2019-12-31"]),
        ("2020-05-08 或 2020年6月", ["2020-05-08 2020-05-08", "2020-06-01 2020-06-30"]),
        ("03/04/2020", ["2020-04-03 2020-04-03", "2020-03-04 2020-03-04"]),
        ("You may march on 31 February, room 12020, thıs morning", []),
    ],
)
def test_dates_in_a_text(text, expected):
    assert [f"{first} {last}" for first, last in periods(text, MONDAY)] == expected


def test_a_date_finds_what_was_said_then_or_said_of_then(ada):
    fill(ada)
    for day, dish in [(3, "risotto"), (12, "goulash"), (21, "dumplings")]:
        ada.add(f"I cooked {dish} yesterday", id=dish, role="user", thread=dish, at=date(2021, 3, day))
    hit = ada.recall("What did I cook on 11 March 2021?")[0]
    assert hit.id == "goulash" and "speaks of the time" in hit.why
    assert ids(ada.recall("What did I cook yesterday?", 1, now=date(2021, 3, 4))) == ["risotto"]


def test_a_named_speaker_is_preferred(ada):
    ada.add("I drink tea", id="tea", speaker="Mark Ode")
    ada.add("I drink coffee", id="coffee", speaker="Will")
    assert ids(ada.recall("What will Mark drink?", 1)) == ["tea"]
    assert ids(ada.recall("What does Will drink?", 1)) == ["coffee"]


def test_the_assistants_words_are_found_when_they_hold_the_answer(ada):
    ada.import_file(DEMO)
    ada.thread().commit(chat_of("Any good novel for the train?", "Try Middlemarch, by George Eliot."))
    for question in ("Which novel did you recommend?", "Who wrote Middlemarch?"):
        assert any("Middlemarch" in hit.text for hit in ada.recall(question, 2))


def test_a_document_lights_the_one_about_a_name_that_it_mentions(ada):
    fill(ada).add("Night Harbour is a 1998 film directed by Ilse Varga.", id="film")
    ada.add("Ilse Varga grew up near Szeged and trained as a welder.", id="person")
    ada.add("Many a film director comes from a small town.")
    hits = {hit.id: hit for hit in ada.recall("Which town is the director of Night Harbour from?", 2)}
    assert hits.keys() == {"film", "person"} and hits["person"].via == "film"


def test_a_question_asked_often_does_not_bury_its_answer(ada):
    ada.add("My locker number is 41.", id="fact")
    ada.thread().commit(chat_of(*["What is my locker number?", "Noted."] * 80))
    assert "fact" in ids(ada.recall("What is my locker number?", 5))


def test_one_sentence_at_the_end_of_a_long_text_is_found(ada):
    filler = " ".join(f"Item {n} of the agenda concerned the office budget." for n in range(300))
    fill(ada).add(f"{filler} Finally, we agreed to hold the retreat in Lisbon.", id="minutes")
    assert "Lisbon" in ada.recall("Where is the company retreat?")[0].excerpt


@pytest.mark.parametrize("follow_up", ["and when was that?", "Why?", "How much did it cost?"])
def test_a_follow_up_recalls_by_the_turns_before_it(ada, follow_up):
    ada.import_file(DEMO)
    chat = chat_of("Did Mara ever need a locksmith?", "Yes, once.", follow_up)
    assert "c1" in ids(ada.thread().prepare(chat).hits[:3])


@pytest.mark.parametrize(
    "said", ["Thanks, that is great!", "How's it going?", "What is the boiling point of mercury?"]
)
def test_context_is_empty_when_nothing_is_relevant(ada, said):
    ada.import_file(DEMO)
    assert ada.context(said).text == ""
    assert ada.thread().prepare(chat_of("Does Mara have a parrot?", "Yes.", said)).hits == []
    assert ada.recall(said)[0].confidence < 0.2 < ada.recall("What is Mara's parrot called?")[0].confidence


def test_a_new_users_one_fact_is_not_held_back_and_holding_back_can_be_switched_off(folder):
    with FieldMemory(folder) as careful, FieldMemory(folder, abstain_below=0) as eager:
        careful.space("ada").add("I adopted a parrot yesterday")
        assert "parrot" in careful.space("ada").context("Do I have pets?").text
        assert "parrot" not in careful.space("ada").context("Hi!").text
        assert "parrot" in eager.space("ada").context("Hi!").text


WORLD = {
    "zh": "我下周去成都出差",
    "zh2": "我的猫叫小白，它喜欢吃鱼",
    "ja": "来週は京都でお寺を見ます",
    "th": "ฉันชอบกินมะม่วงมาก",
    "ko": "서울에서 친구를 만났어요",
    "fr": "On se retrouve au Café Müller à Besançon",
    "de": "Die Straße ist wegen Bauarbeiten gesperrt",
    "ru": "Моя сестра живёт в Новосибирске",
    "hi": "मुझे दिल्ली जाना है",
}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("成都", "zh"),
        ("我的猫叫什么名字？", "zh2"),
        ("京都", "ja"),
        ("มะม่วง", "th"),
        ("서울", "ko"),
        ("CAFE MULLER besancon", "fr"),
        ("STRASSE", "de"),
        ("Кто живет в Новосибирск?", "ru"),
        ("новосибирск", "ru"),
        ("दिल्ली", "hi"),
    ],
)
def test_keywords_work_in_other_scripts_and_across_case_and_accents(ada, query, expected):
    ada.add_many([{"id": id, "text": text} for id, text in WORLD.items()])
    hit = ada.recall(query)[0]
    assert hit.id == expected and "words" in hit.why
    assert WORLD[expected] in ada.context(query).text


@pytest.mark.slow
def test_a_multilingual_embedder_finds_across_languages(folder):
    with FieldMemory(
        folder, embedder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    ) as memory:
        space = memory.space("s")
        space.add_many([{"id": id, "text": text} for id, text in WORLD.items()])
        assert ids(space.recall("What is my cat called?", 1)) == ["zh2"]
        assert ids(space.recall("我有宠物吗？", 1)) == ["zh2"]


def test_a_reranker_is_blended_in_and_its_failure_is_named(folder):
    with FieldMemory(folder, reranker=lambda pairs: [40.0 * ("soup" in text) for _, text in pairs]) as memory:
        hits = fill(memory.space("s")).recall("Do I have pets?")
        assert ids(hits)[:2] == ["soup", "parrot"] and hits[0].score > hits[1].score
    with (
        FieldMemory(folder, reranker=lambda pairs: [1]) as memory,
        pytest.raises(ModelError, match="reranker"),
    ):
        memory.space("s").recall("pets")


@pytest.mark.slow
def test_a_cross_encoder_by_name(folder):
    with FieldMemory(folder, reranker="cross-encoder/ms-marco-MiniLM-L6-v2") as memory:
        memory.space("s").import_file(DEMO)
        assert "c4" in ids(memory.space("s").recall("Where did Mara hide the spare key?", 2))


def test_a_later_remark_on_the_parrot_is_no_correction_of_its_name(ada):
    ada.import_file(DEMO)
    assert ids(ada.recall("What is Mara's parrot called?", 1)) == ["a4"]
    assert not any("put before" in hit.why for hit in ada.recall("What is the name of Mara's parrot?"))
    assert "Biscuit" in ada.context("What is the name of Mara's parrot?").text


def test_a_note_of_the_model_is_not_marked_down_as_a_reply_is(ada):
    ada.add("I'm allergic to latex", role="user")
    ada.add("Ada plays the oboe", id="note", role="assistant", verified=False)
    assert ids(ada.recall("Which instrument does Ada play?", 1)) == ["note"]
