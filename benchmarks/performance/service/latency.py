"""A recall over HTTP, beside the same in the process."""

import json
from collections.abc import Sequence
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from statistics import median

import httpx

from benchmarks.harness import print_table
from benchmarks.performance.service.process import serve
from benchmarks.performance.speed.workload import SPACE, Kept, opened, prepare
from benchmarks.performance.timing import figures, interleave
from fieldmem_core.api.serving import tokens_of

_CALLS = 400
_WARM_UP = 10
_BLOCK = 10


def measure(data: Path, sizes: Sequence[int]) -> None:
    work = prepare(data, list(sizes), rebuild=False)
    rows = [_row(kept, work.questions[: 2 * (_CALLS + _WARM_UP)]) for kept in work.stores]
    print(
        "A recall of ten hits: median ms. Over HTTP it includes the client's writing and parsing of JSON.\n"
    )
    print_table(["messages", "in the process", "by http.client", "ratio", "by httpx", "ratio"], rows)


def _row(kept: Kept, questions: Sequence[str]) -> list[str]:
    """The two clients ask different questions, because the server keeps recent ones' vectors."""
    with opened(kept.fieldmem) as memory, serve(kept.fieldmem, "--rate", 10_000) as served:
        token, secret = tokens_of(memory).create(spaces=[SPACE], read_only=True)
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        common = {"space": SPACE, "now": kept.now.isoformat()}
        with (
            closing(HTTPConnection(served.url.removeprefix("http://"))) as plain,
            httpx.Client(base_url=served.url, headers=headers, trust_env=False, timeout=None) as client,
        ):

            def in_the_process(call: int) -> None:
                assert memory.space(SPACE).recall(questions[2 * call + call % 2], now=kept.now)

            def by_http_client(call: int) -> None:
                plain.request(
                    "POST",
                    "/v1/recall",
                    json.dumps({**common, "query": questions[2 * call]}).encode(),
                    headers,
                )
                assert json.load(plain.getresponse())[0]

            def by_httpx(call: int) -> None:
                assert client.post("/v1/recall", json={**common, "query": questions[2 * call + 1]}).json()[0]

            arms = {arm: arm for arm in (in_the_process, by_http_client, by_httpx)}
            times = interleave(arms, len(questions) // 2, block=_BLOCK)
        tokens_of(memory).revoke(token.id)
    own, lean, usual = (median(each[_WARM_UP:]) for each in times.values())
    return [f"{kept.size:,}", *figures(own, lean, lean / own, usual, usual / own)]
