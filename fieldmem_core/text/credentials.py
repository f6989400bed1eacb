"""Machine credentials, known by their shapes. A password that a person chose has no shape, and stays."""

import re

MASK = "[credential]"

_TAIL = r"[A-Za-z0-9_-]"
_HAS_DIGIT = r"(?=[A-Za-z_+/.-]{0,80}+\d)"
_HAS_LONG_RUN = r"(?=[\w-]{0,80}?[A-Za-z0-9]{16})"  # which words joined by hyphens lack
_TOKENS = (
    rf"sk-{_HAS_DIGIT}{_HAS_LONG_RUN}{_TAIL}{{20,}}",  # OpenAI, Anthropic, and those who copy them
    r"sk-(?:proj-|ant-api\d\d-)?[A-Za-z]{32,}",
    r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}",  # Stripe
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",  # AWS
    r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}",
    rf"glpat-{_TAIL}{{20,}}",  # GitLab
    rf"x(?:ox[abeprs]|app)-\d{_TAIL}{{10,}}",  # Slack
    rf"AIza{_TAIL}{{30,}}|ya29\.{_TAIL}{{20,}}|GOCSPX-{_TAIL}{{20,}}",  # Google
    r"(?:hf|npm|gsk|dop_v1|shpat|r8)_[A-Za-z0-9]{30,}",  # Hugging Face, npm, Groq and others
    r"fm_[0-9a-f]{12}_[0-9a-f]{64}",  # our own
    r"(?:xai|pplx)-[A-Za-z0-9]{40,}|lsv2_[a-z]{2}_\w{30,}",
    rf"pypi-Ag{_TAIL}{{40,}}",
    rf"SG\.{_TAIL}{{16,}}+\.{_TAIL}{{16,}}",  # SendGrid
    rf"\d{{8,10}}:AA{_TAIL}{{30,}}",  # Telegram
    rf"eyJ{_TAIL}{{8,}}+\.eyJ{_TAIL}{{8,}}+\.{_TAIL}*",  # a JSON web token
)
_LABELS = "api[_-]?key|secret[_ -]?(?:access[_ -]?)?key|(?:access|auth|refresh)[_-]?token|client[_-]?secret"
# What comes before a secret that has no shape of its own. It is kept.
_LEAD_INS = (
    rf"""(?i:(?:{_LABELS}|accountkey)\\?["']?[ ]{{0,3}}[=:][ ]{{0,3}}\\?["']?|\bbearer[ ])"""
    rf"{_HAS_DIGIT}(?=[\w+/.=-]{{20}})",
    r"(?i:authorization: basic )(?=[\w+/]{8})",
    r"hooks\.slack\.com/services/(?=\w)",
)
_KEY_LINE = r"(?:\s|\\[nr])*+(?:[A-Za-z0-9+/=]{20,}+|(?:Proc-Type|DEK-Info): [\w,-]++)"
_KEY_END = r"(?:\s|\\[nr])*+[A-Za-z0-9+/=]*+(?:\s|\\[nr])*+(?:=\w{4}(?:\s|\\[nr])*+)?-----END [A-Z ]+-----"
_CREDENTIAL = re.compile(
    # JSON writes a line break as two characters, of which the second is a letter.
    rf"(?:(?<![A-Za-z0-9_-])|(?<=\\[nrt]))(?:{'|'.join(_TOKENS)})"
    rf"|-----BEGIN [A-Z ]{{0,20}}PRIVATE KEY[A-Z ]{{0,10}}-----(?:{_KEY_LINE})++(?:{_KEY_END})?"
    rf"|(?P<lead_in>{'|'.join(_LEAD_INS)})[\w+/.=-]*[\w+/=-]"
    r"""|(?P<user>://[^\s:/@"]{0,100}+:)[^\s/@"?#]{1,200}+(?=@[\w\[])""",
    re.ASCII,
)
_SECRET_ARGUMENT = re.compile(
    r"(?P<name>(?:pass(?:word|wd|code|phrase)|secret|(?:access|auth|api)[_-]?(?:token|key)"
    r"""|(?<![a-z])(?:pin|cv[vc]|otp)|\btoken)(?:=|": ))(?P<value>"(?:[^"\\]|\\.)*+"|\d+)""",
    re.IGNORECASE,
)
_SHORTEST_SECRET = 3  # characters


def masked(text: str) -> str:
    return _CREDENTIAL.sub(lambda found: (found["lead_in"] or found["user"] or "") + MASK, text)


def without_secret_arguments(step: str, error: str) -> tuple[str, str]:
    """A tool call and its error, less the values of arguments with such names as `password`."""
    for found in _SECRET_ARGUMENT.finditer(step):
        if len(secret := found["value"].strip('"')) >= _SHORTEST_SECRET:
            error = error.replace(secret, MASK)
    return _SECRET_ARGUMENT.sub(rf'\g<name>"{MASK}"', step), error
