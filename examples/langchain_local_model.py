"""A real chat model on your own CPU answers from an earlier process's memory. Run it twice:

python examples/langchain_local_model.py "My locker number is 41."
python examples/langchain_local_model.py "What is my locker number?"

It needs no key, but torch and transformers, which the sentence-transformers extra installs.
The first run downloads the model, about 720 MB.
"""

import sys

from langchain.agents import create_agent
from langchain_core.language_models import SimpleChatModel
from langchain_core.messages import convert_to_openai_messages
from transformers import AutoModelForCausalLM, AutoTokenizer

from fieldmem_langchain import FieldMemoryMiddleware

NAME = "HuggingFaceTB/SmolLM2-360M-Instruct"
tokenizer = AutoTokenizer.from_pretrained(NAME)
network = AutoModelForCausalLM.from_pretrained(NAME, dtype="float32")


class LocalModel(SimpleChatModel):
    @property
    def _llm_type(self):
        return "local"

    def _call(self, messages, *args, **kwargs):
        prompt = tokenizer.apply_chat_template(
            convert_to_openai_messages(messages), add_generation_prompt=True, return_tensors="pt"
        )
        tokens = network.generate(**prompt, max_new_tokens=40, do_sample=False)
        return tokenizer.decode(tokens[0, prompt["input_ids"].shape[1] :], skip_special_tokens=True)


agent = create_agent(
    LocalModel(),
    system_prompt="You are a helpful assistant. Answer in one sentence, using what the user told you before.",
    middleware=[FieldMemoryMiddleware("./memory", space="ada")],
)
state = agent.invoke({"messages": [("user", " ".join(sys.argv[1:]) or "Hello!")]})
print(state["messages"][-1].text)
