from typing import Any
def distil(engine: Any, space: str, now: int, replay: Any) -> tuple[list[Any], list[str]]:
    return [], []
