"""Words that join the parts of a name, or show what kind of thing it names."""

from retrieval.text.stopwords import word_set

PARTICLES = word_set("de del della der den di da das do dos du des la le van von zu af al el bin ibn ben y ap ter &")
WEAK_CONNECTORS = word_set("and in on to at from with for a an the of is my upon")

RANKS = word_set("""
    count countess duke duchess earl baron baroness viscount marquess marquis margrave landgrave prince princess king
    queen emperor empress elector lord lady archduke archduchess
""")
HONORIFICS = RANKS | word_set("""
    mr mr. mrs mrs. ms ms. miss dr dr. prof prof. professor sir dame president senator governor captain colonel
    lieutenant admiral reverend pope bishop judge ceo chairman founder director minister prime vice chancellor
    leader general secretary mayor
""")
COMPASS = word_set("north south east west northern southern eastern western central")
NAME_SUFFIXES = word_set("jr jr. sr sr. inc inc. ltd ltd. llc plc")
LEGAL_FORMS = word_set("inc inc. ltd ltd. llc plc corp corp. corporation co co. company gmbh")

NATIONALITIES = word_set("""
    african american arab argentine asian australian austrian belgian brazilian british bulgarian canadian chilean
    chinese croatian cuban czech danish dutch egyptian english european filipino finnish french german greek hindi
    hispanic hungarian indian indonesian iranian irish israeli italian japanese korean mexican nigerian norwegian
    pakistani polish portuguese romanian russian scottish serbian soviet spanish swedish swiss tamil thai turkish
    ukrainian vietnamese welsh
""")

_TYPE_WORDS = {
    "organisation": """
        academy administration agency airline airlines airways alliance army association authority band bank board
        bureau club co college commission committee company cooperative corp corporation council department federation
        firm foundation gmbh group inc institute institution league llc ltd manufacturer ministry motors museum navy
        organisation organization parliament party pictures plc press publisher records regiment retailer school
        society studio studios team union university
    """,
    "place": """
        airport avenue bay beach borough bridge canal capital city coast country county desert district empire island
        islands kingdom lake mount mountain mountains municipality ocean park peninsula province region republic river
        road sea community square states street suburb town township valley village
    """,
    "work": """
        album book documentary episode film game journal magazine movie musical newspaper novel opera painting poem
        series single sitcom song comedy drama thriller
    """,
    "event": """
        battle championship championships conference cup election festival games olympics revolution siege summit
        tournament war
    """,
    "law": "act amendment constitution convention regulation treaty",
    "person": """
        actor actress architect artist author businessman composer daughter director economist filmmaker footballer
        historian journalist lawyer musician nobleman novelist painter philosopher physician player poet politician
        producer professor psychologist scientist screenwriter singer son songwriter writer
    """,
}
TYPE_OF_WORD = {word: kind for kind, words in _TYPE_WORDS.items() for word in words.split()}
