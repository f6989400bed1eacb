"""The code in the docs runs, and what is generated is current."""

import ast
import inspect
import re

import pytest
from langchain_core.language_models import FakeListChatModel
from llama_index.core.llms.mock import MockFunctionCallingLLM

from fieldmem_core.cli.main import app
from tests import settings_table
from tests.helpers import ROOT

PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S))
}


class ScriptedModel(FakeListChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


@pytest.mark.parametrize("page", PAGES)
async def test_the_code_of_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {
        "__name__": "docs",
        "model": ScriptedModel(responses=["Noted."]),
        "llm": MockFunctionCallingLLM(),
    }
    for block in PAGES[page]:
        result = eval(compile(block, page, "exec", flags=ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), names)
        if inspect.iscoroutine(result):
            await result
    assert list(tmp_path.rglob("fieldmem.sqlite3"))


def test_the_table_of_settings_is_current():
    assert settings_table.table() in settings_table.PAGE.read_text(encoding="utf-8")


def test_every_command_is_documented():
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    for command in app.registered_commands:
        assert f"| `{command.name or command.callback.__name__}" in page
