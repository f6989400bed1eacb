"""The other forms of a question's Russian words.

Stored terms have only English stems and first letters, which miss a short noun in another case.
"""

import re
from collections.abc import Sequence

import Stemmer

from fieldmem_core.index.space_index import SpaceIndex
from fieldmem_core.text import terms

_RUSSIAN = re.compile("[а-я]{3,}")
# Of nouns and adjectives, as `terms.words` spells them: with и for й.
_ENDINGS = ",а,я,у,ю,е,и,ы,о,ь,ои,еи,ом,ем,ью,ов,ев,ам,ям,ах,ях,ами,ями,ая,ое,ые,ыи,ии,ую,ого,ому,ым,ых"
_MOST_WORDS = 16


def in_space(words: Sequence[str], index: SpaceIndex) -> dict[int, str]:
    """By term, those that some memory holds."""
    russian = [word for word in words if not word.isascii() and _RUSSIAN.fullmatch(word)][:_MOST_WORDS]
    if not russian:
        return {}
    stems = Stemmer.Stemmer("russian", 0).stemWords(russian)
    forms = {
        terms.word_term(stem + ending): word
        for word, stem in zip(russian, stems, strict=True)
        for ending in _ENDINGS.split(",")
        if len(stem) >= 3
    }
    asked = list(forms)
    held = index.postings.lookup(asked, index["live"]).term.tolist() if asked else []
    return {asked[place]: forms[asked[place]] for place in sorted(set(held))}
