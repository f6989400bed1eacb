"""A classic chain whose memory outlasts its window. It needs no key."""

from langchain_classic.chains import ConversationChain
from langchain_core.language_models import FakeListChatModel

from fieldmem_langchain import FieldChainMemory

model = FakeListChatModel(responses=["Noted."])  # stands in for yours
memory = FieldChainMemory("./memory", space="ada")
chain = ConversationChain(llm=model, memory=memory)

chain.invoke("My locker number is 41.")
memory.clear()  # a new conversation; nothing is forgotten
print(chain.invoke("What is my locker number?")["history"])
