import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fieldmem_core.forgetting.quoting import AT_HOME
from fieldmem_core.text import quotes, telling
from fieldmem_core.text.quotes import Bar, Quotes


def without(source, text):
    return quotes.cut(text, Quotes([source], AT_HOME).spans(text))


@pytest.mark.parametrize(
    ("source", "text", "kept"),
    [
        (
            "I live at 14 Alder Row, Bristol",
            "Ada, of 14 ALDER ROW,\nBristol. Likes tea",
            "Ada, of #. Likes tea",
        ),
        ("My passport number is XK4417Q", "Booked with XK4417Q, thanks", "Booked with #, thanks"),
        ("I am vegan", "You said: i am vegan!", "You said: #!"),
        ("我对花生严重过敏", "记录显示我对花生严重过敏请注意", "记录显示#请注意"),
        ("私の住所は東京都港区です", "メモ:私の住所は東京都港区ですと聞いた", "メモ:#と聞いた"),
        ("ฉันแพ้ถั่วลิสง", "บันทึกว่าฉันแพ้ถั่วลิสงนะ", "บันทึกว่า#นะ"),
        ("Я живу на улице Ленина", json.dumps("He: я живу на улице Ленина."), '"He: #."'),
        ("Zoë lives in Köln", "They say ZOE LIVES IN KOLN now", "They say # now"),
        (
            "my address is 14 alder row, bristol bs1 4xx",
            "Of 14 Alder Row, Bristol BS1 4XX, a pilot",
            "Of #, a pilot",
        ),
        ("我住在上海市南京路100号", "好的，你住在上海市南京路100号。", "好的，你#。"),
        ("my pin is 4821", "Your PIN is 4821", "Your #"),
        ("my password is hunter2", "OK, hunter2 noted", "OK, # noted"),
        ("hunter2x", "login(password='hunter2x')", "login(password='#')"),
    ],
)
def test_only_the_quote_is_cut(source, text, kept):
    assert without(source, text) == kept.replace("#", quotes.MARKER)


@pytest.mark.parametrize(
    "source",
    [
        "continue",
        "password",
        "Thank you so much!",
        "yes, please do that",
        "try again",
        "2025",
        "404",
        "はい",
        "👍",
    ],
)
def test_common_words_are_no_quote(source):
    text = f"Then {source} and so on"
    assert without(source, text) == text


def test_a_few_words_in_common_are_no_quote():
    text = "The night train is late, and my tax adviser lives in Vienna"
    assert without("The night train to Vienna leaves at ten", text) == without("I love Vienna", text) == text


WORDS = st.lists(st.sampled_from(["the", "of", "plum", "kiln", "moss", "4417", "xk4417q"]), max_size=30)


@given(WORDS, WORDS)
def test_every_heavy_run_in_common_is_cut_and_nothing_that_the_source_lacks(source, text):
    """Against trying all runs."""
    source = [*["again"] * 50, *source]  # too long to count as a whole
    weights = dict(telling.weighed_words(" ".join(text)))
    expected = set()
    for start in range(len(text)):
        for end in range(start + 1, len(text) + 1):
            run = text[start:end]
            if (
                sum(weights[word].value for word in run) >= 7
                and f" {' '.join(run)} " in f" {' '.join(source)} "
            ):
                expected.update(range(start, end))
    joined = " ".join(text)
    spans = Quotes([" ".join(source)], Bar(7, 7)).spans(joined)
    placed = enumerate(telling.placed_words(joined))
    assert {n for n, word in placed if any(start <= word.start < end for start, end in spans)} == expected


@pytest.mark.parametrize("filler", ["\\", "\\u", "a ", "a.", "x@", "語", '"a":', "\u0301"])
def test_a_million_of_anything_is_searched(filler):
    """Work that grew with the square of the length would not end."""
    text = filler * (1_000_000 // len(filler) // 4) + " XK4417Q"
    assert without(text, f"{text} stays").endswith(f"{quotes.MARKER} stays")
