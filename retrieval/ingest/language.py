"""Noticing a document that is not in English, for which the default models do poorly."""

from functools import cache
from typing import Any

from retrieval.text.words import letter_runs

_ENGLISH_WORDS = frozenset(
    (
        "the of and that with from this which were are has have had been its their his she they you not for it is was "
        "to by at or be"
    ).split()
)
# These are common words of other languages too.
_SHARED_WORDS = frozenset("is was to by at or be for of had".split())
LANGUAGES = {
    "af": "Afrikaans", "am": "Amharic", "ar": "Arabic", "az": "Azerbaijani", "be": "Belarusian", "bg": "Bulgarian",
    "bn": "Bengali", "bs": "Bosnian", "ca": "Catalan", "cs": "Czech", "cy": "Welsh", "da": "Danish", "de": "German",
    "el": "Greek", "es": "Spanish", "et": "Estonian", "eu": "Basque", "fa": "Persian", "fi": "Finnish", "fr": "French",
    "ga": "Irish", "gl": "Galician", "gu": "Gujarati", "he": "Hebrew", "hi": "Hindi", "hr": "Croatian",
    "hu": "Hungarian", "hy": "Armenian", "id": "Indonesian", "is": "Icelandic", "it": "Italian", "ja": "Japanese",
    "ka": "Georgian", "kk": "Kazakh", "km": "Khmer", "kn": "Kannada", "ko": "Korean", "la": "Latin", "lo": "Lao",
    "lt": "Lithuanian", "lv": "Latvian", "mk": "Macedonian", "ml": "Malayalam", "mn": "Mongolian", "mr": "Marathi",
    "ms": "Malay", "my": "Burmese", "ne": "Nepali", "nl": "Dutch", "no": "Norwegian", "pa": "Punjabi", "pl": "Polish",
    "pt": "Portuguese", "ro": "Romanian", "ru": "Russian", "si": "Sinhala", "sk": "Slovak", "sl": "Slovenian",
    "sq": "Albanian", "sr": "Serbian", "sv": "Swedish", "sw": "Swahili", "ta": "Tamil", "te": "Telugu", "th": "Thai",
    "tl": "Tagalog", "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu", "vi": "Vietnamese", "zh": "Chinese",
}  # fmt: skip
_LAST_LATIN = "\u036f"
_SLICES, _SLICE_CHARACTERS = 8, 500
_MIN_ORDINARY_WORDS = 5
_MIN_LEAD_OVER_ENGLISH = 15.0


def detect_language(text: str) -> str | None:
    """The English name of the text's language if that is clearly not English, else None."""
    sample = _sample(text)
    words = letter_runs(sample)
    if not sample.isascii() and _is_mostly_other_script(words):
        return _foreign_language(sample)
    # Names say nothing of the language around them, so only words in lower case count.
    ordinary = [word for word in words if word.islower()]
    english = sum(0.3 if word in _SHARED_WORDS else 1 for word in ordinary if word in _ENGLISH_WORDS)
    if len(set(ordinary)) < _MIN_ORDINARY_WORDS or english > 0.06 * len(ordinary):
        return None
    return _foreign_language(" ".join(dict.fromkeys(ordinary))) and _foreign_language(sample)


def _sample(text: str) -> str:
    """Slices from all through the text, as a book may open with an English licence."""
    step = max(len(text) // _SLICES, _SLICE_CHARACTERS)
    return "".join(text[start : start + _SLICE_CHARACTERS] for start in range(0, len(text), step))


def _is_mostly_other_script(words: list[str]) -> bool:
    letters = "".join(words)
    other = sum(letter > _LAST_LATIN and not "\u1e00" <= letter <= "\u1eff" for letter in letters)
    return other > len(letters) / 2


def _foreign_language(text: str) -> str | None:
    scores = dict(_identifier().rank(text))
    best = max(scores, key=scores.__getitem__)
    return LANGUAGES.get(best) if scores[best] - scores["en"] >= _MIN_LEAD_OVER_ENGLISH else None


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE)
    identifier.set_languages([code for code in ("en", *LANGUAGES) if code in identifier.labels])
    return identifier
