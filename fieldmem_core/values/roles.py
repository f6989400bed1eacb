"""Who speaks in a conversation, under the names that frameworks, providers and exports give them."""

ROLES = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "ai": "assistant",
    "model": "assistant",
    "chatbot": "assistant",
    "system": "system",
    "developer": "system",
    "tool": "tool",
    "function": "tool",
}
"""Our name for each role, by any of its names in lower case."""

SPEAKING_ROLES = ("user", "assistant")
"""Only their words become memories. Instructions and tool results do not."""


def is_assistant(role: str | None, speaker: str | None) -> bool:
    """A memory without a role is judged by its speaker, since transcripts put the role there."""
    return ROLES.get((role or speaker or "").lower()) == "assistant"


def is_person(role: str | None, speaker: str | None) -> bool:
    """The user said it, or someone with a name. A role that we do not know is no person's."""
    if role:
        return ROLES.get(role.lower()) == "user"
    return bool(speaker and ROLES.get(speaker.lower(), "user") == "user")


def name_of(speaker: str | None) -> str | None:
    return speaker if speaker and is_name(speaker) else None


def is_name(speaker: str) -> bool:
    """A speaker called "User" or "AI" has no name that a question could mention."""
    return ROLES.get(speaker.lower()) not in SPEAKING_ROLES
