"""The trace that ReActAgent writes as its reply."""

_THOUGHT, _ANSWER = "\nThought: ", "\nAnswer: "


def final_answer(text: str) -> str:
    """What a trace ends by saying; any other text as it is. Observations may hold recalled text."""
    trace = "\n" + text
    if not trace.startswith(_THOUGHT) or _ANSWER not in trace:
        return text
    # From the last thought on, since an observation may itself have a line that starts with "Answer:".
    last_thought = trace.rfind(_THOUGHT, 0, trace.rfind(_ANSWER))
    return trace[last_thought:].partition(_ANSWER)[2]
