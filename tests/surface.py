"""The public surface, a line for each name, argument, field, setting, flag, route and default.

Run it to add what is new.
"""

import dataclasses
import inspect
import re
import tempfile
import typing
from pathlib import Path

import typer.main
from pydantic import BaseModel

import fieldmem_core
import fieldmem_langchain
import fieldmem_llamaindex
from fieldmem_core.adapting import memory_tools
from fieldmem_core.cli.main import app
from fieldmem_core.config import Settings
from fieldmem_core.exchange import import_file
from fieldmem_core.server import mcp
from fieldmem_core.server.service import mcp_route, openapi
from fieldmem_core.server.service.app import application
from fieldmem_core.values.arguments import Filters

FILE = Path(__file__).with_name("surface.txt")


def lines():
    found, seen = {f"setting {name}" for name in Settings.model_fields}, set()
    for package in (fieldmem_core, fieldmem_langchain, fieldmem_llamaindex):
        for name in package.__all__:
            whole = f"{package.__name__}.{name}"
            found |= {whole, *_of(name if package is fieldmem_core else whole, getattr(package, name), seen)}
    found |= {f"filter {name}" for name in Filters.__annotations__}
    found |= {f"import option {name}" for name in import_file.Options.__annotations__}
    for name, field in Settings.model_fields.items():
        found |= {*_default(f"setting {name}", field.default)}
    found |= _instance_attributes()
    for tool in memory_tools(None):
        found |= {f"tool {tool.name} {name}" for name in tool.arguments.model_fields}
    return found | {*_command("fieldmem", typer.main.get_command(app)), *_routes()}


def _command(name, command):
    yield name
    for each in command.params:
        yield from (f"{name} {flag}" for flag in each.opts)
        yield from _default(f"{name} {each.opts[0]}", each.default)
    for word, inner in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", inner)


def _routes():
    """With the fields of what they take and give."""
    with tempfile.TemporaryDirectory() as folder, fieldmem_core.FieldMemory(folder) as memory:
        document = openapi.document(application(memory, (), 1))
    schemas = document["components"]["schemas"]

    def named(part):
        return re.findall(r"#/components/schemas/(\w+)", str(part))

    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            route = f"route {method.upper()} {path}"
            yield route
            yield from (f"{route} takes {each['name']}" for each in operation.get("parameters", ()))
            for body in named(operation.get("requestBody")):
                yield from (f"{route} takes {name}" for name in schemas[body]["properties"])
            for result in named(operation["responses"]["200"]):
                yield from (f"{route} gives {name}" for name in schemas[result].get("properties", ()))
    yield from (f"route error gives {name}" for name in schemas["Error"]["properties"])
    yield from ("route GET /openapi.json", f"route POST {mcp_route.PATH}", f"resource {mcp.PROFILE.uri}")
    yield from (f"route POST {mcp_route.PATH} takes {name}" for name in mcp_route.PARAMETERS)


def _default(name, value):
    """Only plain values, whose repr is the same everywhere."""
    if isinstance(value, Path):
        value = value.as_posix()
    if isinstance(value, str | int | float | tuple | None):
        yield f"{name} defaults to {value!r}"


def _instance_attributes():
    """Those that no class declares."""
    with tempfile.TemporaryDirectory() as folder, fieldmem_core.FieldMemory(folder) as memory:
        space = memory.space("ada")
        made = (memory, space, space.thread(), space.map())
    return {f"{type(each).__name__}.{name}" for each in made for name in vars(each) if name[0] != "_"}


def _of(name, thing, seen):
    if inspect.isfunction(thing):
        yield name
        thing = inspect.unwrap(thing)
        parameters = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
        for place, each in enumerate(parameters):
            by_place = f" at {place}" * (each.kind is each.POSITIONAL_OR_KEYWORD)
            if not each.name.startswith("_"):
                yield f"{name}({each.name}{by_place})"
                yield from _default(f"{name}({each.name})", each.default)
        yield from _returned(thing.__annotations__.get("return"), seen)
    elif inspect.isclass(thing) and thing not in seen:
        seen.add(thing)
        for field in dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ():
            if not field.name.startswith("_"):
                yield from (f"{name}.{field.name}", *_returned(field.type, seen))
        if issubclass(thing, Exception):
            yield f"{name}.code is {thing.code!r}"
        for owner in (each for each in thing.__mro__ if each.__module__.startswith("fieldmem")):
            annotated = vars(owner).get("__annotations__", ()) if issubclass(owner, BaseModel) else ()
            yield from (f"{name}.{field}" for field in annotated if field not in _SAVED and field[0] != "_")
            for field in annotated:
                if field in owner.model_fields and field not in _SAVED:
                    yield from _default(f"{name}.{field}", owner.model_fields[field].default)
            for member, value in vars(owner).items():
                made_by_users = member == "__init__" and not owner.__module__.endswith(_HANDED_OUT)
                if (
                    (made_by_users or not member.startswith(("_", "model_")))
                    and _is_ours(value)
                    and member not in _INTERNAL
                ):
                    yield from (
                        f"{name}.{member}",
                        *_of(f"{name}.{member}", getattr(value, "__func__", value), seen),
                    )


_INTERNAL = ("of", "alter", "as_step", "within")  # for the adapters
_SAVED = ("binding", "link")  # fields that only carry an adapter through its framework's copying
_HANDED_OUT = (".errors", ".records", ".space", ".thread", ".field_map", ".map")


def _is_ours(value):
    return isinstance(value, property | classmethod) or inspect.isfunction(value)


def _returned(annotation, seen):
    for part in typing.get_args(annotation):
        yield from _returned(part, seen)
    if inspect.isclass(annotation) and annotation.__module__.startswith("fieldmem"):
        yield from _of(annotation.__name__, annotation, seen)


if __name__ == "__main__":
    kept = FILE.read_text().splitlines() if FILE.exists() else []
    FILE.write_text("".join(f"{line}\n" for line in sorted({*kept, *lines()})))
