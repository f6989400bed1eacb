from typing import Any
def find(engine: Any, space: str, task: Any, k: int, now: int) -> list[Any]:
    return []
