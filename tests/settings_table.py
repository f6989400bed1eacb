"""Writes the table in docs/configuration.md: `python -m tests.settings_table`."""

import re
from typing import Literal, get_args, get_origin

from fieldmem_core.config import Settings
from tests.helpers import ROOT

PAGE = ROOT / "docs" / "configuration.md"


def table():
    rows = ["| Setting | Default | Meaning |", "|---|---|---|"]
    for name, field in Settings.model_fields.items():
        choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
        listed = f" One of {', '.join(f'`{choice}`' for choice in choices)}." if choices else ""
        default = "" if field.default is None else f"`{field.default}`"
        rows.append(f"| `{name}` | {default} | {field.description}{listed} |")
    return "\n".join(rows) + "\n"


if __name__ == "__main__":
    text = PAGE.read_text(encoding="utf-8")
    PAGE.write_text(re.sub(r"\| Setting \| Default .*\n(\|.*\n)*", lambda _: table(), text), encoding="utf-8")
