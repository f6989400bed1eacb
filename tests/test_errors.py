"""Errors name their cause by a code, and come before anything is written."""

import pickle
import re

import pytest

from fieldmem_core import FieldMemError, FieldMemory, InputError, Message, ModelError
from tests.helpers import ROOT, fill


def fail(*_):
    raise TimeoutError("rate limit")


def test_a_callback_that_raises_is_told_apart_from_a_wrong_argument(ada):
    with pytest.raises(InputError) as raised:
        fill(ada).solve("pets", fail, bool)
    assert raised.value.code == "callback_failed" and isinstance(raised.value.__cause__, TimeoutError)
    with pytest.raises(InputError) as raised:
        ada.solve("pets", str, bool, rounds=0)
    assert raised.value.code == "invalid_input"


@pytest.mark.parametrize("tokenizer", [fail, lambda text: None])
def test_a_tokenizer_that_fails_is_a_model_error(folder, tokenizer):
    with FieldMemory(folder, tokenizer=tokenizer) as memory, pytest.raises(ModelError, match="tokenizer"):
        memory.space("ada").thread().prepare([Message("user", "Hello")])


def test_a_clock_that_raises_is_one_of_our_errors(folder):
    with FieldMemory(folder, clock=fail) as memory, pytest.raises(InputError, match="clock raised"):
        memory.space("ada").add("Hello")


def test_arguments_are_checked_before_anything_is_written(memory, ada):
    with pytest.raises(InputError, match="wait"):
        ada.propose("Be brief", run=lambda *_: 1, wait=0)
    with pytest.raises(InputError, match="capacity"):
        memory.space("ada", timezone="Asia/Tokyo", capacity=-1)
    assert ada.ledger() == [] and str(ada.timezone) == "UTC"


def test_a_code_outlasts_the_naming_of_a_place_and_pickling(ada, tmp_path):
    ada.add("one", id="a")
    (tmp_path / "in.jsonl").write_text('{"id": "a", "text": "two"}')
    with pytest.raises(InputError) as raised:
        ada.import_file(tmp_path / "in.jsonl")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (copy.code, str(copy)) == ("id_taken", str(raised.value))
    assert "Line 1" in str(copy) and str(copy).count("Nothing was") == 1


def test_every_code_is_documented():
    def family(kind):
        return [kind, *(each for child in kind.__subclasses__() for each in family(child))]

    source = "".join(file.read_text(encoding="utf-8") for file in (ROOT / "fieldmem_core").rglob("*.py"))
    codes = {*re.findall(r'code="(\w+)"', source), *(kind.code for kind in family(FieldMemError))}
    page = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [code for code in codes if f"`{code}`" not in page] == []
