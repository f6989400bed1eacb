"""A small model that llama.cpp serves, as an agent's model. Its replies are greedy, and are kept on disk."""

import hashlib
import json
import uuid
from collections.abc import Sequence
from typing import Any

import httpx
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from benchmarks.harness import cache_folder

ATTEMPTS = 3

# The tags and the JSON are those that SmolLM2 was taught to call tools with.
_PROMPT = """You call functions to do what the user asks. If a call gives an error, call it again, mended.

You have access to the following tools:
<tools>{tools}</tools>

Reply only in this format:
<tool_call>[{{"name": "function", "arguments": {{"argument": "value"}}}}]</tool_call>"""
_OPENS, _CLOSES = "<tool_call>[", "]</tool_call>"


def complete(url: str, messages: list[dict[str, str]], **options: Any) -> tuple[str, int]:
    """The reply, and the tokens of prompt and reply."""
    body = {"messages": messages, "temperature": 0, **options}
    model = httpx.get(f"{url}/models").json()["data"][0]["id"]
    file = cache_folder() / "replies" / hashlib.sha256(json.dumps([model, body]).encode()).hexdigest()
    if not file.exists():
        reply = httpx.post(f"{url}/chat/completions", json=body, timeout=900).raise_for_status().json()
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(
            json.dumps([reply["choices"][0]["message"]["content"], reply["usage"]["total_tokens"]])
        )
    text, tokens = json.loads(file.read_text())
    return text, tokens


class Served(BaseChatModel):
    """A grammar holds it to one call. Once a call has worked, or after three, it repeats the result."""

    url: str
    tools: Sequence[Any] = ()

    @property
    def _llm_type(self) -> str:
        return "served"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> "Served":
        return Served(url=self.url, tools=tools)

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        results = [message.text for message in messages if message.type == "tool"]
        if results and (not results[-1].startswith("Error") or len(results) >= ATTEMPTS):
            return ChatResult(generations=[ChatGeneration(message=AIMessage(results[-1]))])
        text, tokens = complete(
            self.url, self._rendered(messages), grammar=_grammar(self.tools), max_tokens=120
        )
        made = json.loads(text.removeprefix(_OPENS).removesuffix(_CLOSES))
        call = {"id": str(uuid.uuid4()), "name": made["name"], "args": made["arguments"]}
        usage = {"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage("", tool_calls=[call], usage_metadata=usage))]
        )

    def _rendered(self, messages: Sequence[BaseMessage]) -> list[dict[str, str]]:
        described = json.dumps([convert_to_openai_tool(tool) for tool in self.tools])
        instructions = (each.text for each in messages if each.type == "system")
        system = "\n\n".join((_PROMPT.format(tools=described), *instructions))
        rendered = [{"role": "system", "content": system}]
        for message in messages:
            if isinstance(message, AIMessage):
                call = message.tool_calls[0]
                made = json.dumps({"name": call["name"], "arguments": call["args"]})
                rendered.append({"role": "assistant", "content": f"{_OPENS}{made}{_CLOSES}"})
            elif message.type != "system":
                rendered.append({"role": "user", "content": message.text})
        return rendered


def _grammar(tools: Sequence[BaseTool]) -> str:
    calls = []
    for tool in tools:
        call = json.dumps({"name": tool.name, "arguments": dict.fromkeys(tool.args, "?")})
        calls.append(" value ".join(map(json.dumps, f"{_OPENS}{call}{_CLOSES}".split("?"))))
    return f"root ::= {' | '.join(calls)}\nvalue ::= [-A-Za-z0-9 :.@$_]{{1,20}}"
