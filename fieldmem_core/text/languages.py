"""Which of the languages whose dates are read a short text is in."""

import re

from fieldmem_core.text import cues

# Words that are frequent in one of them, or name a day, and are rare in the others.
_TELLING = {
    "de": "ich wir mir mich mein meine der das dem den und ist war hab habe haben hatten worüber über nicht "
    "noch für mit vom zum im vor wann wie wo ging gestern vorgestern heute letzte letzten letztes woche "
    "diese uns ein eine auf seit tagen wochen montag dienstag mittwoch donnerstag freitag samstag sonntag",
    "es": "qué yo mi el los las del y con por para una fue hace hablamos hicimos dije cuándo dónde "
    "ayer anteayer anoche hoy semana pasado pasada días "
    "esta mañana lo sobre lunes martes miércoles jueves viernes sábado domingo",
    "fr": "je j nous qu quoi est ai avons et du au les des une mon ma pour dans quand il parlé fait dit "
    "hier demain aujourd semaine dernier dernière jours "
    "ce cette moi sur dont nos notre sont était lundi mardi mercredi jeudi vendredi samedi dimanche",
    "": " ".join(cues.ENGLISH) + " i we is are was to for at about last",
}
_LANGUAGES = {word: language for language, words in _TELLING.items() for word in words.split()}
_WORD = re.compile(r"[^\W\d_]+")
_HAN_OR_KANA = re.compile("[\u3040-\u30ff\u4e00-\u9fff]")
_MOST_READ = 400  # characters


def guess(text: str) -> str:
    """For a text in lower case: "de", "es", "fr", "han" for Chinese and Japanese, or "" for any other."""
    if not text.isascii() and _HAN_OR_KANA.search(text):
        return "han"
    votes = [_LANGUAGES[word] for word in _WORD.findall(text, 0, _MOST_READ) if word in _LANGUAGES]
    return max(("", *_TELLING), key=votes.count)
