import runpy

import pytest

from fieldmem_core.adapting import Binding
from tests.helpers import ROOT


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (
            "admission",
            "rejected: Give a parcel's weight in pounds.\nadmitted: Give a parcel's weight in kilo",
        ),
        ("chat", "user: Hello!"),
        ("agent", "- My locker number is 77."),
        ("block", "- My locker number is 41."),
        ("retriever", "ada: My locker number is 41."),
        ("second_try", "First try: I do not know.\nSecond try: Hand it in by 9 March."),
        ("tools", "unverified] Ada has locker number 41."),
    ],
)
def test_the_example_runs(name, shown, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["example"])
    try:
        runpy.run_path(str(ROOT / "examples" / f"llamaindex_{name}.py"), run_name="__main__")
    finally:
        Binding("./memory", space="ada").memory.close()  # a store opened by its folder stays open
    assert shown in capsys.readouterr().out
