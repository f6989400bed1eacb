"""OpenAI's and Anthropic's APIs on loopback, for their real clients. The rules are those of their docs.

It refuses a thinking block whose prefix has changed, a reasoning item without the item that followed it, a
tool call without its thought signature, and a tool's result without its call.
"""

import hashlib
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from benchmarks.harness import by_words


class Refused(Exception):
    pass


def without_cache_marks(value):
    if isinstance(value, list):
        return [without_cache_marks(each) for each in value]
    if isinstance(value, dict):
        return {key: without_cache_marks(each) for key, each in value.items() if key != "cache_control"}
    return value


def blocks(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def as_read(body):
    """The parts of a request in the order in which a provider caches them, less its thinking."""
    parts = [body.get("tools"), blocks(body.get("system"))]
    for message in body.get("messages") or body["input"]:
        kept = [block for block in blocks(message.get("content")) if block["type"] != "thinking"]
        parts.append({**message, "content": kept})
    return without_cache_marks(parts)


def signature(body, messages):
    return hashlib.sha256(
        json.dumps(as_read({**body, "messages": messages}), sort_keys=True).encode()
    ).hexdigest()


class Provider:
    """`script` holds its next replies: a text, a tool's name with arguments, or a status to fail with."""

    def __init__(self):
        self.script = []
        self.requests = []
        self.keys = []
        self._serial = itertools.count()
        self._followers = {}  # by the id of a reasoning item, that of the item after it
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    @property
    def seen(self):
        return json.dumps(self.requests[-1], ensure_ascii=False)

    def rebuilds(self):
        """The numbers of the requests that do not extend the one before."""
        pairs = enumerate(itertools.pairwise(map(as_read, self.requests)), 1)
        return [number for number, (old, new) in pairs if new[: len(old)] != old]

    def _next(self):
        return self.script.pop(0) if self.script else f"Noted, {next(self._serial)}."

    def _messages(self, body):
        messages = body["messages"]
        has_thought = False
        for place, message in enumerate(messages):
            content = blocks(message["content"])
            thoughts = [block for block in content if block["type"] == "thinking"]
            if thoughts and (
                content[0] is not thoughts[0] or thoughts[0]["signature"] != signature(body, messages[:place])
            ):
                raise Refused(f"messages.{place}: the thinking block is bound to another conversation")
            if message["role"] == "assistant" and has_thought and not thoughts:
                raise Refused(f"messages.{place}: thinking may be removed only from the oldest turns on")
            has_thought |= bool(thoughts)
            calls = {block.get("id") for block in blocks(messages[place - 1]["content"])}
            if any(block["type"] == "tool_result" and block["tool_use_id"] not in calls for block in content):
                raise Refused(f"messages.{place}: a tool_result without its tool_use")
        reply = self._next()
        said = {"type": "text", "text": reply}
        if isinstance(reply, tuple):
            said = {
                "type": "tool_use",
                "id": f"toolu_{next(self._serial)}",
                "name": reply[0],
                "input": reply[1],
            }
        return {
            "id": f"msg_{next(self._serial)}",
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": [
                {"type": "thinking", "thinking": "Pondering.", "signature": signature(body, messages)},
                said,
            ],
            "stop_reason": "tool_use" if isinstance(reply, tuple) else "end_turn",
            "usage": {"input_tokens": 1, "output_tokens": 1},
        }

    def _completions(self, body):
        for message in body["messages"]:
            if any(
                "gemini" in body["model"] and "extra_content" not in call
                for call in message.get("tool_calls") or ()
            ):
                raise Refused("a function call is missing its thought_signature")
        reply = self._next()
        message = {"role": "assistant", "content": reply}
        if isinstance(reply, tuple):
            call = {
                "id": f"call_{next(self._serial)}__thought__{'x' * 1500}",
                "type": "function",
                "function": {"name": reply[0], "arguments": json.dumps(reply[1])},
                "extra_content": {"google": {"thought_signature": "c2lnbmVk"}},
            }
            message = {"role": "assistant", "content": None, "tool_calls": [call]}
        choice = {
            "index": 0,
            "message": message | {"reasoning_content": "Pondering."},
            "finish_reason": "stop",
        }
        return {
            "id": f"chat_{next(self._serial)}",
            "object": "chat.completion",
            "model": body["model"],
            "choices": [choice],
        }

    def _responses(self, body):
        ids = [item.get("id") for item in body["input"]]
        for before, after in itertools.pairwise([None, *ids, None]):
            if (before in self._followers or after in self._followers.values()) and self._followers.get(
                before
            ) != after:
                raise Refused("a reasoning item and the item that followed it go together")
        reply = self._next()
        number = next(self._serial)
        text = {"type": "output_text", "text": reply, "annotations": []}
        said = {
            "type": "message",
            "id": f"msg_{number}",
            "role": "assistant",
            "status": "completed",
            "content": [text],
        }
        if isinstance(reply, tuple):
            said = {
                "type": "function_call",
                "id": f"fc_{number}",
                "call_id": f"call_{number}",
                "name": reply[0],
            }
            said["arguments"] = json.dumps(reply[1])
        self._followers[f"rs_{number}"] = said["id"]
        output = [{"type": "reasoning", "id": f"rs_{number}", "summary": []}, said]
        return {
            "id": f"resp_{number}",
            "object": "response",
            "created_at": 0,
            "model": body["model"],
            "output": output,
        }

    def _embeddings(self, body):
        vectors = [list(map(float, vector)) for vector in by_words(body["input"])]
        return {"data": [{"index": index, "embedding": each} for index, each in enumerate(vectors)][::-1]}

    def _rerank(self, body):
        wanted = self._next()
        scores = [0.99 if wanted in text else 0.0 for text in body["documents"]]
        return {
            "results": [{"index": index, "relevance_score": each} for index, each in enumerate(scores)][::-1]
        }

    def _answer(self, path, body):
        self.requests.append(body)
        if self.script and isinstance(self.script[0], int):
            return self.script.pop(0), {"error": {"message": f"Cannot take {body.get('input', 'this')}"}}
        try:
            return 200, getattr(self, f"_{path.partition('?')[0].rpartition('/')[2]}")(body)
        except Refused as error:
            return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": str(error)}}

    def _handler(self):
        provider = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                provider.keys.append(self.headers.get("Authorization") or self.headers.get("x-api-key"))
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, reply = provider._answer(self.path, body)
                data = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_):
                """The tests say what went wrong."""

        return Handler
