"""What the small words of an English text tell. In another language, these cues do not fire."""

import re


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns), re.IGNORECASE)


_PAST_VERB = r"\w\w+[^e\W]ed|said|told|gave|wrote|made|sent|found|chose"

FIRST_PERSON = frozenset({"i", "im", "ive", "me", "my", "mine", "myself", "we", "our"})
SECOND_PERSON = frozenset({"you", "your", "yours", "u"})

# Frequent in English and rare in the languages around it, unlike "in", "was" or "a".
ENGLISH = frozenset(
    "the and of with this that it you my have has did does what when where which who why how".split()  # noqa: SIM905
)

ASKS = _any_of("[?？؟]", r"^\W*(?:(?:and|but|so) )?(?:what|when|where|which|who|why|how|tell me|remind me)\b")
ASKS_WHEN = _any_of(
    r"^\W*(?:(?:and|but|so|since) )?when\b",
    r"\b(?:how long|how many (?:days|weeks|months|years)|(?:what|which) (?:date|day|month|year|time)|ago)\b",
)
# The question is about the assistant's own words.
ASKS_LISTENER = _any_of(
    rf"\b(?:you|we)(?:'ve| have| had)? (?:{_PAST_VERB})\b", r"\b(?:did (?:you|we)|your)\b"
)
ABOUT_PAST = _any_of(rf"\b(?:did|was|were|had|{_PAST_VERB})\b")
POINTS_BACK = _any_of(
    r"^\W*(?:and|but|so|what about|how about)\b",
    r"\b(?:that|those|it|its|he|him|his|she|her|they|them|their|there|then)\b",
)
ASKS_EARLIER = _any_of(
    r"\b(?:previous|former|used to|use to)\b",
    r"\b(?:did|was|were|had)\b[^.?!]{0,80}\b(?:before|previously|at first|originally|initially|formerly)\b",
)
# A later event does not replace an earlier one, as a later state does.
ASKS_EVENT = _any_of(r"^\W*when\b", r"\bdid\b")
TELLS_CHANGE = _any_of(r"\b(?:moved|changed|switched|now|no longer|anymore|instead|new|updated|correction)\b")
# What it says depends on when it was said.
RELATIVE = _any_of(
    rf"\b(?:\w*day|tonight|tomorrow|ago|last|next|this|just|now|again|{_PAST_VERB}|had|went|ran|took|paid)\b"
)
