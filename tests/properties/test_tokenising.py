import unicodedata
from itertools import groupby, pairwise

from hypothesis import given
from hypothesis import strategies as st
from Stemmer import Stemmer

from retrieval.text.words import STOP_WORDS, fold, terms, tokens
from tests.properties.seeded import seeded

EUROPEAN = st.text("aeinostAEßéÉñçüÅøłếαΣςόжЙё0129 -'.,\n", max_size=40)
HAN = st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FFF), min_size=1, max_size=12)
ANY = st.text(max_size=60) | EUROPEAN | HAN


@seeded(300)
@given(
    st.lists(
        st.sampled_from([*sorted(STOP_WORDS), "ships", "Running"])
        # These two can be part of a word, as in C# and C++.
        | st.text(st.characters(codec="ascii", exclude_characters="#+"), max_size=8)
    )
)
def test_ascii_gives_the_stems_of_its_runs_of_letters_and_digits(pieces):
    text = " ".join(pieces)
    words = ["".join(run) for is_word, run in groupby(text, str.isalnum) if is_word]
    kept = [word.lower() for word in words if word.lower() not in STOP_WORDS or (len(word) > 1 and word.isupper())]
    assert terms(text) == Stemmer("english").stemWords(kept)


@seeded(100)
@given(HAN)
def test_unspaced_text_gives_every_character_and_every_pair(text):
    assert sorted(terms(text)) == sorted([*text, *map("".join, pairwise(text))])


@seeded(500)
@given(ANY)
def test_offsets_cover_every_letter_and_digit_and_lead_back_to_their_term(text):
    found = list(tokens(text))
    covered = {offset for token in found for offset in range(token.start, token.end)}
    assert {offset for offset, character in enumerate(text) if character.isalnum()} <= covered
    assert [token.start for token in found] == sorted(token.start for token in found)
    for token in found:
        assert token.term in [again.term for again in tokens(text[token.start : token.end])]


@seeded(300)
@given(ANY, ANY)
def test_a_text_s_terms_do_not_depend_on_its_neighbours(one, other):
    assert terms(f"{one} {other}") == terms(one) + terms(other)


@seeded(300)
@given(EUROPEAN, st.sampled_from(["NFC", "NFD"]), st.sampled_from([str.upper, str.lower, str]))
def test_case_and_the_form_of_accents_change_no_term(text, form, recase):
    typed = unicodedata.normalize(form, recase(text))
    assert [token.term for token in tokens(typed)] == [token.term for token in tokens(text)]
    assert fold(typed) == fold(text) == fold(fold(text))
