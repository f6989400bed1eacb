"""The map of a space, its picture, and a memory's links."""

import sys
from datetime import UTC, datetime, timedelta

import pytest

from fieldmem_core import FieldMemory, InputError, MissingExtraError, NotFoundError
from fieldmem_core.inspection import map as mapping
from tests.helpers import ROOT, Flaky, by_words, fill, ids, outage

pytestmark = pytest.mark.both_back_ends

QUESTION = "What is Mara's parrot called?"


@pytest.fixture
def mara(memory):
    space = memory.space("mara")
    space.import_file(ROOT / "fieldmem_core" / "cli" / "demo.jsonl")
    return space


def places(chart):
    return {point.id: (point.x, point.y) for point in chart.points}


def amplitudes(chart):
    return {point.id: point.amplitude for point in chart.points}


def test_the_hits_are_those_of_a_recall_and_the_layout_holds_still(mara):
    still = places(mara.map())
    assert len(still) == mara.count() and all(0 <= value <= 1 for xy in still.values() for value in xy)
    for ranking in ("field", "hybrid", "vector", "paper"):
        chart = mara.map(QUESTION, ranking=ranking)
        assert ids(chart.hits) == ids(mara.recall(QUESTION, ranking=ranking))
        assert set(ids(chart.hits)) <= {point.id for point in chart.points if point.light}
        assert places(chart) == still
    early = mara.map(QUESTION, now="2025-03-03")
    assert set(ids(early.hits)) == set(places(early)) == {f"a{n}" for n in range(1, 8)}
    assert places(early).items() <= still.items() and early.total == 7
    mara.add("The parrot has learnt to whistle")
    assert still.items() <= places(mara.map()).items()


def test_like_memories_lie_together(ada):
    topics = {
        "pet": ["My parrot talks", "The parrot eats seeds", "A parrot needs a cage", "My parrot is green"],
        "tax": ["My tax is due", "I filed the tax return", "The tax office wrote", "A tax refund came"],
    }
    ada.add_many({"id": f"{t}{n}", "text": text} for t in topics for n, text in enumerate(topics[t]))
    at = {id: complex(*xy) for id, xy in places(ada.map()).items()}
    for id in at:
        assert min(at.keys() - {id}, key=lambda other: abs(at[other] - at[id]))[:3] == id[:3]


def test_the_field_is_replayed_before_its_stored_state(memory, mara):
    then = amplitudes(mara.map(now="2025-03-12"))
    assert then == pytest.approx({id: each.amplitude for id, each in mara.field("2025-03-12").items()})
    memory.evolve("2025-06-01")
    assert amplitudes(mara.map(now="2025-03-12")) == pytest.approx(then)
    assert 0 < amplitudes(mara.map(now="2025-07-01"))["a4"] < then["a4"]
    assert mara.map(QUESTION, now="2020-01-01").points == []


def test_a_large_space_is_sampled_and_keeps_its_hits(folder, monkeypatch):
    monkeypatch.setattr(mapping, "SAMPLE", 50)
    monkeypatch.setattr(mapping, "_LANDMARKS", 20)
    with FieldMemory(folder, embedder=by_words) as memory:
        space = memory.space("many")
        start = datetime(2025, 1, 1, tzinfo=UTC)
        space.add_many(
            {"text": f"note {n} on w{n % 9}", "at": start + timedelta(hours=n)} for n in range(400)
        )
        plain, asked = space.map(), space.map("note 77 on w5")
        assert (len(plain.points), plain.total) == (50, 400) and len(asked.points) <= 80
        assert set(ids(asked.hits)) <= places(asked).keys()
        assert places(plain).items() <= places(asked).items()


def test_coupled_and_unembedded_hits_have_a_place(folder):
    with FieldMemory(folder, embedder=(embedder := Flaky())) as memory:
        fill(memory.space("team"))
        ada = memory.space("ada")
        memory.couple("team", "ada")
        assert ("team", "parrot") in {(point.space, point.id) for point in ada.map("parrot").points}
        embedder.fault = outage
        ada.add("The quince tree flowers", id="quince")
        assert "quince" in places(ada.map("quince"))
        embedder.fault = None


@pytest.mark.parametrize("count", [0, 1, 2, 3, 4])
def test_tiny_spaces_of_equal_memories(ada, tmp_path, count):
    ada.add_many({"id": str(n), "text": "the same"} for n in range(count))
    chart = ada.map("same")
    assert len(chart.points) == count and all(0 <= point.x <= 1 for point in chart.points)
    chart.save(tmp_path / "map.svg")


def test_the_picture_shows_text_as_text(ada, tmp_path):
    fill(ada).add("It costs $\\nonsense{$ <script>alert(1)</script> \x01", id="odd")
    chart = ada.map("What does it cost?")
    chart.save(tmp_path / "map.PNG")
    chart.save(str(tmp_path / "map.svg"))
    assert (tmp_path / "map.PNG").read_bytes().startswith(b"\x89PNG")
    picture = (tmp_path / "map.svg").read_text(encoding="utf-8")
    assert "nonsense" in picture and "<script" not in picture
    for path in (tmp_path / "map.txt", tmp_path / "nowhere" / "map.png"):
        with pytest.raises(InputError):
            chart.save(path)


def test_the_picture_needs_the_extra(ada, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(MissingExtraError, match="ui"):
        ada.map().save(tmp_path / "map.png")


def test_links(mara, ada):
    def links(id):
        return {(link.relation, link.record.id) for link in mara.links(id)}

    mara.add("The parrot is called Waffle now", id="renamed", supersedes="a4")
    assert links("a4") == {("before", "a3"), ("after", "a5"), ("replaced by", "renamed")}
    assert links("renamed") == {("replaces", "a4")}
    mara.add_episode("Name the parrot", ["look it up"], True, facts=["renamed"], id="try")
    assert ("fed into", "try") in links("renamed") and links("try") == {("fed by", "renamed")}
    for space in (mara, ada):
        with pytest.raises(NotFoundError):
            space.links("nothing")
