"""rotalabs-fieldmem with its default weights, and nothing on disk."""

import math
from datetime import datetime
from pathlib import Path

import jax.numpy as jnp
from rotalabs_fieldmem.agents.ftcs_agent import AgentConfig, FTCSAgent

from benchmarks.peers.system import DIMENSIONS, K, System
from benchmarks.performance.corpus import Item, spoken
from benchmarks.performance.timing import HeldVectors


class Rotalabs(System):
    name = "rotalabs-fieldmem"
    packages = ("rotalabs-fieldmem",)

    def __init__(self, folder: Path, vectors: HeldVectors) -> None:
        # Its field evolves by the wall clock, which would tie its recall to the speed of the machine.
        config = AgentConfig(
            embedding_dim=DIMENSIONS, use_proper_embeddings=False, memory_evolution_interval=math.inf
        )
        self._agent = FTCSAgent("benchmark", config)
        self._agent._generate_embedding = lambda text: jnp.asarray(vectors([text])[0])
        self._ids: dict[str, str] = {}

    def add(self, item: Item) -> None:
        self._ids[self._agent.store_memory(spoken(item))] = item["id"]

    def search(self, question: str, now: datetime) -> list[str]:
        return [
            self._ids[hit["memory_id"]] for hit in self._agent.retrieve_memories(question, max_memories=K)
        ]
