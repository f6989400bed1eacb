"""Many clients on many spaces, while workers are killed.

Every text names its client. A client retries each write under one idempotency key until it is acknowledged.
"""

import os
import random
import re
import secrets
import signal
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus
from pathlib import Path
from typing import Any

import httpx

from benchmarks.harness import print_table
from benchmarks.performance.service.process import Served, serve
from fieldmem_core import FieldMemory
from fieldmem_core.api.serving import tokens_of

CLIENTS = 50
SPACES_EACH = 4
WORKERS = 4
KILL_SECONDS = 4

_MOST_TRIES = 100
_OWNER = re.compile(r"client(\d+)x")
_TOPICS = ("locker", "dentist", "train ticket", "wifi router", "bicycle", "passport", "piano lesson")


class Client:
    def __init__(self, url: str, secret: str, run: str, number: int) -> None:
        self.spaces = [f"{prefix_of(run, number)}{each}" for each in range(SPACES_EACH)]
        self.texts: list[tuple[str, str]] = []
        """The space and the text of each acknowledged memory."""
        self.notes: list[tuple[str, str]] = []
        """The same for feedback."""
        self.counts: Counter[str] = Counter()
        self._number = number
        self._neighbour = f"{prefix_of(run, (number + 1) % CLIENTS)}0"
        self._chance = random.Random(number)
        headers = {"Authorization": f"Bearer {secret}"}
        self._http = httpx.Client(base_url=url, headers=headers, trust_env=False, timeout=120)

    def work(self, stop: threading.Event) -> None:
        with self._http:
            while not stop.is_set():
                space = self._chance.choice(self.spaces)
                self._chance.choice((self._add, self._add, self._turn, self._read, self._pry))(space)

    def _add(self, space: str) -> None:
        text = self._sentence()
        self._send("memories", space=space, text=text, role="user")
        self.texts.append((space, text))

    def _turn(self, space: str) -> None:
        question = {"role": "user", "content": self._sentence()}
        receipt = self._send("prepare", space=space, messages=[question])["receipt"]
        turn = [question, {"role": "assistant", "content": self._sentence()}]
        self._send("commit", space=space, messages=turn, fresh=2, receipt=receipt)
        self.texts += [(space, message["content"]) for message in turn]
        note = self._sentence()
        self._send("feedback", space=space, thread="default", passed=True, text=note, receipt=receipt)
        self.notes.append((space, note))

    def _read(self, space: str) -> None:
        route = self._chance.choice(("recall", "context"))
        self._send(route, space=space, query=self._sentence(), shared=self.spaces[:2])

    def _pry(self, space: str) -> None:
        named = self._chance.choice(
            ({"space": self._neighbour}, {"space": space, "shared": [self._neighbour]})
        )
        self._send("recall", HTTPStatus.FORBIDDEN, query="locker", **named)
        self.counts["refused"] += 1

    def _sentence(self) -> str:
        topic = self._chance.choice(_TOPICS)
        return f"My {topic} has the number client{self._number}x{self._chance.getrandbits(48)}."

    def _send(self, route: str, expected: int = HTTPStatus.OK, **body: object) -> Any:
        headers = {"Idempotency-Key": secrets.token_hex(8)}
        for _ in range(_MOST_TRIES):
            try:
                response = self._http.post(f"/v1/{route}", json=body, headers=headers)
            except httpx.TransportError:
                self.counts["cut off"] += 1
                continue
            self.counts["answers"] += 1
            self.counts["leaks"] += any(int(owner) != self._number for owner in _OWNER.findall(response.text))
            if response.status_code == expected:
                return response.json()
            if "Retry-After" not in response.headers:
                raise RuntimeError(f"{route} answered {response.status_code}: {response.text}")
            self.counts["told to wait"] += 1
            time.sleep(int(response.headers["Retry-After"]))
        raise RuntimeError(f"{route} was not answered in {_MOST_TRIES} tries.")


def prefix_of(run: str, client: int) -> str:
    return f"{run}/{client}/"


def measure(servers: Mapping[str, str], seconds: float) -> None:
    """`servers` are the settings `database` and `chroma`. The spaces that it writes there are erased."""
    run = f"crowd-{secrets.token_hex(4)}"
    with tempfile.TemporaryDirectory() as folder, FieldMemory(folder, **servers) as memory:
        tokens = [tokens_of(memory).create(prefixes=[prefix_of(run, number)]) for number in range(CLIENTS)]
        try:
            with serve(Path(folder), "--workers", WORKERS, settings=servers) as served:
                clients = [
                    Client(served.url, secret, run, number) for number, (_, secret) in enumerate(tokens)
                ]
                kills = _work_and_kill(served, clients, seconds)
            _report(memory, clients, kills)
        finally:
            for token, _ in tokens:
                tokens_of(memory).revoke(token.id)
            for name in memory.spaces(run):
                memory.space(name).erase()


def _work_and_kill(served: Served, clients: list[Client], seconds: float) -> int:
    httpx.get(f"{served.url}/ready", trust_env=False, timeout=120).raise_for_status()
    stop = threading.Event()
    kills = round(seconds / KILL_SECONDS)
    with ThreadPoolExecutor(len(clients)) as threads:
        working = [threads.submit(client.work, stop) for client in clients]
        try:
            for _ in range(kills):
                time.sleep(KILL_SECONDS)
                os.kill(served.workers()[0], signal.SIGKILL)  # the oldest, which is serving and not starting
        finally:
            stop.set()
        for each in working:
            each.result()
    return kills


def _report(memory: FieldMemory, clients: list[Client], kills: int) -> None:
    acknowledged = Counter(write for client in clients for write in (*client.texts, *client.notes))
    stored: Counter[tuple[str, str | None]] = Counter()
    for space in (memory.space(name) for client in clients for name in client.spaces):
        stored.update((space.name, each.text) for each in (*space.records(None), *space.repairs(None)))
    counts = sum((client.counts for client in clients), Counter())
    print(f"{len(clients)} clients on {len(clients) * SPACES_EACH} spaces, against {WORKERS} workers.\n")
    rows = {
        "Workers killed": kills,
        "Answers": counts["answers"],
        "Requests cut off, and retried": counts["cut off"],
        "Told to wait": counts["told to wait"],
        "Acknowledged writes": acknowledged.total(),
        "Lost": (acknowledged - stored).total(),
        "Stored twice, or in another space": (stored - acknowledged).total(),
        "Tries at another client's space, all refused": counts["refused"],
        "Answers with another client's text": counts["leaks"],
    }
    print_table(["", "count"], ([name, f"{count:,}"] for name, count in rows.items()))
