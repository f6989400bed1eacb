"""What a case keeps of a LangChain agent."""

from typing import Any

from langchain.agents.middleware import ModelRequest
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool

from fieldmem_core.adapting import Setup
from fieldmem_langchain.messages import text_of


def setup_of(request: ModelRequest[Any]) -> Setup:
    # Of a provider's own tool only the kind is taken, since its options may hold a key.
    tools = [
        described(tool) if isinstance(tool, BaseTool) else (str(tool.get("type")), "", {})
        for tool in request.tools
    ]
    prompt = text_of(request.system_message.content) if request.system_message else ""
    return Setup.of(request.model, prompt, tools)


def described(tool: BaseTool) -> tuple[str, str, dict[str, Any]]:
    """The name, description and schema that a model is shown."""
    return tool.name, tool.description, convert_to_openai_tool(tool).get("function", {}).get("parameters", {})
