"""Whether words speak of a man or a woman, which tells whom "he" or "she" means."""

from retrieval.text.language import word_groups

PRONOUNS = {"he": "male", "him": "male", "his": "male", "she": "female", "her": "female"}
_NOUNS = {word: gender for gender, *words in word_groups("genders") for word in words}


def gender_of_word(word: str) -> str | None:
    return _NOUNS.get(word.lower())
