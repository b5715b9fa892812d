"""Words that name nothing by themselves."""


def word_set(text: str) -> frozenset[str]:
    """The words of `text`; an underscore stands for a space."""
    return frozenset(word.replace("_", " ") for word in text.split())


FUNCTION_WORDS = word_set("""
    a about above according across after again against all almost along already also although always am among an and
    another any anybody anyone anything are around as at be because been before behind being below besides between
    beyond both but by can cannot could despite did do does doing done down during each either else enough etc even
    ever every everybody everyone everything few for from further had has have having he hence her here hers herself
    him himself his how however i if in indeed instead into is it its itself just least less let like many may maybe
    me might more moreover most much must my myself neither never nevertheless no nobody none nor not nothing now of
    off often oh on once one only onto or other others otherwise our ours ourselves out over own per perhaps please
    quite rather same several shall she should since so some somebody someone something sometimes such than that the
    their theirs them themselves then there therefore these they this those though through throughout thus to too
    toward towards under unless unlike until up upon us versus very via vs was we well were what whatever when
    whenever where whereas wherever whether which while who whoever whom whose why will with within without would
    yes yet you your yours yourself aka
""")

NUMBER_WORDS = word_set("""
    zero one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty hundred
    thousand million billion trillion dozen half first second third fourth fifth sixth seventh eighth ninth tenth
""")

DATE_WORDS = word_set("""
    january february march april may june july august september october november december monday tuesday wednesday
    thursday friday saturday sunday
""")

# Nouns that any subject uses: they count, point, hedge or describe the document itself.
FILLER_NOUNS = word_set("""
    ability account addition advantage amount answer appendix area array article aspect attempt author back
    background basis beginning benefit bit bottom case category century chance change chapter characteristic choice
    circumstance combination comparison component concept conclusion concern consideration context contrast couple
    course date day deal decade definition degree description detail difference disadvantage discussion effect effort
    element end essence example exception exercise exhibit extent fact factor feature field fig figure finding focus
    form front function group hand help hour idea importance individual instance introduction issue item key kind lack
    level link list look lot majority manner matter meaning means method middle minute moment month morning name
    nature night note number objective one opportunity option order outcome overview page paragraph part past people
    percent percentage period person perspective phase piece plenty point portion possibility problem process purpose
    question range reason regard respect rest result review scenario section sense series set side situation sort
    spotlight stage start step study stuff subject success summary table term thing time today tomorrow top topic
    total turn type understanding use variety version video view way week whole word work world year yesterday
    activity increase decrease lesson sake spite behalf future instant reader textbook others ones
""")

# Modifiers that judge or count without narrowing: a term is the same without them.
EMPTY_MODIFIERS = word_set("""
    above additional appropriate available bad basic best better big bigger biggest brief broad certain clear common
    considerable countless critical crucial current different distinct due easy effective entire especially essential
    exact excellent famous favorite favourite few fewer final following former further given good great greater
    greatest higher highest huge important interesting key larger largest last later latest latter least less likely
    little lower lowest main major many more most much multiple necessary next nice numerous obvious other overall own
    particular perfect popular possible previous proper quick recent related relevant respective right same several
    significant significantly similar simple smaller so-called specific strong stronger substantial successful such
    true typical unique useful usual various vast very vital well-known whole wide wider wrong
""")

# Filler in most documents, yet terms in those that define them or give them a heading.
VAGUE_NOUNS = word_set("""
    access acronym action alternative approach attention attribute challenge condition content control criterion
    decision emphasis event experience goal impact influence information insight interest life mind move money need
    place position potential practice priority relationship requirement response role share size source space
    technique title tool trait
""")

FILLER_PHRASES = word_set("""
    close_look closer_look deep_dive deeper_dive long_time short_time long_term short_term long_run short_run
    real_world case_study present_study real_life long_way new_way new_one large_number small_number large_part
    high_level low_level high_degree large_amount small_amount further_reading learning_objective learning_outcome
    knowledge_check table_of_contents contents references bibliography acknowledgements index glossary preface abstract
    see_also external_links et_al ie eg mr mrs ms dr
""")

# Written in capitals, each of these is an acronym and not the ordinary word.
ACRONYM_WORDS = word_set("""
    ace act aid aids aim air all am an ant ape arm art as ash at bar bat best bit can cap car care cart cat chip cod
    cop core cost crisp dam dart do ear east era fact fad fan fare fast fat fish fit fox gap gas gem go goat grace ham
    hat he her hip hit hope ice in ink is it lab lamp lap lead led man map mars mask mass mat me mice mod most must
    net nice no now on or pace pad pan pass past pat pen pest pet pin pop ram rap rat rater rest rice safe sad
    salt sap sat scope seal seat set sin smart snap so soap son spa spam star start step stem sting swat swift tag tan
    tap team ten tip top trail trap trips up ups us vat war wasp we who win zip
    cogs dot sec rip ran pit pot rod sea sun toe wit
""")
