"""The file of weights that ships with fieldmem."""

import json
from pathlib import Path

import fieldmem_core

WEIGHTS = Path(fieldmem_core.__file__).parent / "models" / "weights.json"


def replace_weights(groups: dict[str, dict[str, float]]) -> None:
    """Replace the given groups of weights, and keep those that other fits produce."""
    weights = json.loads(WEIGHTS.read_bytes()) | groups
    WEIGHTS.write_text(json.dumps(weights, indent=2) + "\n")
