"""What the function words of an English text tell. In another language, these cues do not fire."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


# A word that ends in "-ed" but not in "-eed" ("need", "speed"), or a common irregular verb.
_PAST_VERB = r"\w\w+[^e\W]ed|said|told|gave|wrote|made|sent|found|chose"

FIRST_PERSON = frozenset({"i", "im", "ive", "me", "my", "mine", "myself", "we", "our"})
SECOND_PERSON = frozenset({"you", "your", "yours", "u"})

ENGLISH = frozenset(
    "the and of with this that it you my have has did does what when where which who why how".split()  # noqa: SIM905
)
"""A text with none of these is taken to be in another language.

They are frequent in English and rare in the languages around it, unlike "in", "was" or "a".
"""

ASKS = _any_of("[?？؟]", r"^\W*(?:(?:and|but|so) )?(?:what|when|where|which|who|why|how|tell me|remind me)\b")
"""The text is a question."""

ASKS_WHEN = _any_of(
    r"^\W*(?:(?:and|but|so|since) )?when\b",
    r"\b(?:how long|how many (?:days|weeks|months|years)|(?:what|which) (?:date|day|month|year|time)|ago)\b",
)
"""The answer is a date or a length of time."""

ASKS_LISTENER = _any_of(
    rf"\b(?:you|we)(?:'ve| have| had)? (?:{_PAST_VERB})\b", r"\b(?:did (?:you|we)|your)\b"
)
"""The question is about the assistant's own words: "what did you suggest?"."""

ABOUT_PAST = _any_of(rf"\b(?:did|was|were|had|{_PAST_VERB})\b")
"""The text has a verb in the past tense."""

ASKS_EARLIER = _any_of(
    r"\b(?:previous|former|used to|use to)\b",
    r"\b(?:did|was|were|had)\b[^.?!]{0,80}\b(?:before|previously|at first|originally|initially|formerly)\b",
)
"""The question wants a fact that has since been replaced: "where did I live before?"."""

ASKS_EVENT = _any_of(r"^\W*when (?:was|were|had|ha[sv]e?)\b", r"\bdid\b")
"""The question is about an event. A later event does not replace an earlier one, as a later state does."""

TELLS_CHANGE = _any_of(r"\b(?:moved|changed|switched|now|no longer|anymore|instead|new|updated|correction)\b")
"""The text reports that something has changed."""

COUNTS_FROM_TODAY = _any_of(
    r"\b(?:today|tonight|tomorrow|yesterday|(?:next|last|this) (?:week\w*|\w+day)|(?:days|weeks) ago)\b"
)
"""The text names a day that only its own date can tell."""

RELATIVE = _any_of(
    rf"\b(?:\w*day|tonight|tomorrow|ago|last|next|this|just|now|again|{_PAST_VERB}|had|went|ran|took|paid)\b"
)
"""What the text says depends on when it was said: "I ran today"."""
