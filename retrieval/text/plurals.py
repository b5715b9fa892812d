"""The singular of an English word, by rule, with no dictionary to load.

A stemmer would go too far: "market", "marketer" and "marketing" are three things.
"""

from retrieval.text.stopwords import word_set

_IRREGULAR = dict(
    pair.split(":")
    for pair in word_set("""
    children:child men:man women:woman feet:foot teeth:tooth mice:mouse geese:goose oxen:ox criteria:criterion
    phenomena:phenomenon bacteria:bacterium mitochondria:mitochondrion curricula:curriculum stimuli:stimulus
    nuclei:nucleus fungi:fungus loci:locus alumni:alumnus indices:index matrices:matrix vertices:vertex
    appendices:appendix larvae:larva formulae:formula genera:genus corpora:corpus spectra:spectrum lives:life
    wives:wife knives:knife leaves:leaf halves:half shelves:shelf wolves:wolf calves:calf thieves:thief loaves:loaf
    selves:self crises:crisis diagnoses:diagnosis prognoses:prognosis metastases:metastasis emphases:emphasis
    oases:oasis axes:axis quizzes:quiz ads:ad cds:cd pcs:pc tvs:tv ids:id mps:mp menus:menu gurus:guru skus:sku
    cpus:cpu gpus:gpu sbus:sbu bureaus:bureau plateaus:plateau salespeople:salesperson
    """)
)
_UNCHANGED = word_set(
    """
    news series species means goods economics politics physics ethics logistics mathematics statistics analytics
    mechanics genetics electronics diabetes herpes rabies bias alias atlas canvas lens chaos axis this does always
    perhaps whereas sometimes towards besides wales mars athens james charles thomas texas paris lewis louis tennis
    williams roberts edwards adams richards phillips matthews andrews peters stevens daniels jones hughes
    """
)
_ENDS_IN_IE = word_set("movie cookie calorie selfie zombie rookie prairie brownie smoothie hoodie goalie indie")
_ENDS_IN_E = word_set(
    """
    niche cache headache ache cliche avalanche tranche shoe toe foe canoe oboe use abuse misuse excuse fuse muse
    reuse recluse
    """
)
_TAKES_ES = word_set("gas bias alias atlas canvas lens")


def singular(word: str) -> str:
    """`word` is in lower case."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word.endswith(("smen", "rmen", "women")):
        return word[:-2] + "an"
    if len(word) < 4 or word[-1] != "s" or word in _UNCHANGED or word.endswith(("ss", "us", "sis", "itis")):
        return word
    if word[:-1] in _ENDS_IN_IE or word[:-1] in _ENDS_IN_E or word.endswith(("ouses", "auses")):
        return word[:-1]
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("yses", "theses")):
        return word[:-2] + "is"
    if word.endswith(("sses", "shes", "ches", "xes", "zzes", "oes", "uses")) or word.removesuffix("es") in _TAKES_ES:
        return word[:-2]
    return word[:-1]
