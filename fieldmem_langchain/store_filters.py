"""LangGraph's filters on values, and its conditions on namespaces."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.store.base import MatchCondition

from fieldmem_core import InputError

Test = Callable[[Any], bool]

_ORDERS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


def value_test(filter: Mapping[str, Any]) -> Test:
    """Built before the search, so that a wrong operator is an error even in an empty store."""
    tests = {key: _test(wanted) for key, wanted in filter.items()}
    return lambda value: isinstance(value, dict) and all(test(value.get(key)) for key, test in tests.items())


def meets(namespace: tuple[str, ...], condition: MatchCondition) -> bool:
    size = len(condition.path)
    if size > len(namespace):
        return False
    labels = namespace[:size] if condition.match_type == "prefix" else namespace[len(namespace) - size :]
    return all(wanted in ("*", label) for wanted, label in zip(condition.path, labels, strict=True))


def _test(wanted: Any) -> Test:
    if isinstance(wanted, Mapping):
        if not any(str(key).startswith("$") for key in wanted):
            return value_test(wanted)
        tests = [_operator(name, operand) for name, operand in wanted.items()]
        return lambda value: all(test(value) for test in tests)
    if isinstance(wanted, list | tuple):
        tests = [_test(part) for part in wanted]
        return lambda value: (
            isinstance(value, list)
            and len(value) == len(tests)
            and all(test(part) for test, part in zip(tests, value, strict=True))
        )
    return _operator("$eq", wanted)


def _operator(name: str, operand: Any) -> Test:
    if name in ("$eq", "$ne"):
        return lambda value: bool(value == operand) == (name == "$eq")
    if name not in _ORDERS:
        raise InputError(f"Unknown filter operator {name!r}. Choose from $eq, $ne, {', '.join(_ORDERS)}.")
    return lambda value: _in_order(_ORDERS[name], value, operand)


def _in_order(compare: Callable[[Any, Any], Any], value: Any, operand: Any) -> bool:
    try:
        return bool(compare(float(value), float(operand)))
    except (TypeError, ValueError):  # not numbers: strings, such as ISO dates, still have an order
        return isinstance(value, str) and isinstance(operand, str) and compare(value, operand)
