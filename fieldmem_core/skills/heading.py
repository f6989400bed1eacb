"""A skill's heading, where its tasks are chat messages and not commands.

"Hi! I'm Mia, and I'd like to cancel my flight to Oslo. Can you help?" is one customer's message. The heading
is the phrase in it that the skill's other tasks share: "Cancel my flight".
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from fieldmem_core.skills import tools
from fieldmem_core.skills.steps import ParsedEpisode, stems, tokens

_CHAT = re.compile(
    r"^\W*(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))\b"
    r"|\b(?:I|(?:can|could|would) you)\b(?![/.])",
    re.IGNORECASE,
)
_SMALL_TALK = frozenset(
    stems("hi hello hey dear please thanks help assist assistance need want like hope try think make really")
)
_MIN_SHARE = 0.5  # a word is shared if more than this share of the tasks have it
_MIN_WORDS = 2  # shared ones, for a phrase to say what the task is


def are_chat(runs: Sequence[ParsedEpisode]) -> bool:
    """Most of the tasks greet, speak in the first person, or ask a favour."""
    return 2 * sum(bool(_CHAT.search(run.episode.task)) for run in runs) > len(runs)


def of_chat(runs: Sequence[ParsedEpisode]) -> str:
    """The phrase that the tasks share, or else what the runs change.

    Empty if there is neither, or if the tasks are no chat messages.
    """
    if not are_chat(runs):
        return ""
    tasks_using = Counter(stem for run in runs for stem in set(run.task) - _SMALL_TALK)
    shares = {stem: count / len(runs) for stem, count in tasks_using.items()}
    shared = {stem: share for stem, share in shares.items() if share > _MIN_SHARE}

    def merit(phrase: str) -> tuple[float, int]:
        return sum(shared[stem] for stem in sorted(set(stems(phrase)))), -len(phrase)

    phrases = [phrase for run in runs for phrase in _phrases(run, shared)]
    heading = max(phrases, key=merit, default="")
    if not heading:
        heading = " and ".join(tools.in_words(tool) for tool in tools.changes(runs[-1].steps))
    return heading[:1].upper() + heading[1:]


def is_in(heading: str, text: str) -> bool:
    """The text has most of the heading's words."""
    wanted = set(stems(heading))
    return 2 * len(wanted.intersection(stems(text))) > len(wanted)


def _phrases(run: ParsedEpisode, shared: dict[str, float]) -> Iterator[str]:
    """The stretches of the task that have only shared words, and stop words between those."""
    stretch: list[str] = []
    for token in (*tokens(run.episode.task), "."):
        token_stems = stems(token)
        # Names, ids and numbers are one customer's, even if retries share them. A sign ends a phrase too.
        is_detail = token != token.lower() or not token.strip()[0].isalpha() or any(map(str.isdigit, token))
        if is_detail or any(stem not in shared or stem in run.values for stem in token_stems):
            while stretch and not stems(stretch[-1]):
                stretch.pop()
            phrase = "".join(stretch).strip()
            if len(set(stems(phrase))) >= _MIN_WORDS:
                yield phrase
            stretch = []
        elif stretch or token_stems:
            stretch.append(token)
