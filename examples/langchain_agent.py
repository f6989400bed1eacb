"""A LangChain agent that remembers across restarts. It needs no key. Run it twice:

python examples/langchain_agent.py "My locker number is 41."
python examples/langchain_agent.py "Which locker is mine?"
"""

import sys

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel

from fieldmem_langchain import FieldMemoryMiddleware


class ShowPrompt(SimpleChatModel):
    """Stands in for your model, and prints what it is sent."""

    @property
    def _llm_type(self):
        return "show-prompt"

    def _call(self, messages, *args, **kwargs):
        print(*(f"{message.type}: {message.text}" for message in messages), sep="\n")
        return "Noted."


agent = create_agent(ShowPrompt(), middleware=[FieldMemoryMiddleware("./memory", space="ada")])
agent.invoke({"messages": [{"role": "user", "content": " ".join(sys.argv[1:]) or "Hello!"}]})
