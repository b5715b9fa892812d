"""The vocabulary of relation types, and the wordings that state each. A type reads as "source TYPE target"."""


def _by_wording(table: dict[str, str]) -> dict[str, str]:
    return {wording: kind for kind, wordings in table.items() for wording in wordings.split()}


def _forms(wording: str) -> list[str]:
    verb, joint, rest = wording.partition("_")
    stem = verb[:-1] + "i" if verb.endswith("y") and verb[-2] not in "aeou" else verb
    third = stem + ("es" if stem.endswith(("i", "s", "sh", "ch", "x")) else "s")
    pasts = _IRREGULAR_PASTS.get(verb, stem.removesuffix("e") + "ed").split()
    return [form + joint + rest for form in (verb, third, *pasts)]


_IRREGULAR_PASTS = {
    "lead": "led",
    "build": "built",
    "sell": "sold",
    "buy": "bought",
    "write": "wrote written",
    "win": "won",
    "drive": "drove driven",
    "control": "controlled",
    "choose": "chose chosen",
    "seek": "sought",
    "run": "ran run",
}

_ACTIVE = {
    "includes": "include encompass cover comprise contain consist_of incorporate",
    "involves": "involve entail",
    "leads to": "lead_to result_in cause trigger induce",
    "contributes to": "contribute_to",
    "increases": "increase raise boost enhance strengthen maximize maximise stimulate accelerate",
    "improves": "improve",
    "reduces": "reduce decrease lower minimize minimise weaken diminish erode",
    "prevents": "prevent inhibit block suppress prohibit eliminate",
    "affects": "affect influence impact shape alter drive",
    "determines": "determine dictate",
    "depends on": "depend_on rely_on depend_upon rely_upon",
    "requires": "require need",
    "uses": "use utilize utilise employ leverage adopt",
    "provides": "provide offer supply",
    "delivers": "deliver",
    "creates": "create generate build establish",
    "produces": "produce manufacture",
    "develops": "develop design invent",
    "measures": "measure quantify",
    "tracks": "track monitor",
    "assesses": "assess evaluate analyze analyse examine",
    "identifies": "identify detect reveal uncover",
    "indicates": "indicate reflect signal predict",
    "focuses on": "focus_on concentrate_on emphasize emphasise specialize_in specialise_in",
    "targets": "target appeal_to cater_to",
    "serves": "serve",
    "supports": "support facilitate foster encourage sponsor",
    "promotes": "promote advertise",
    "protects": "protect",
    "controls": "control regulate govern manage oversee",
    "activates": "activate",
    "encodes": "encode",
    "sells": "sell distribute",
    "buys": "buy purchase",
    "collects": "collect gather",
    "receives": "receive",
    "chooses": "choose select",
    "considers": "consider",
    "attracts": "attract",
    "reaches": "reach",
    "represents": "represent",
    "describes": "describe outline",
    "operates": "operate run",
    "maintains": "maintain retain",
    "faces": "face",
    "seeks": "seek want prefer expect",
    "owns": "own",
    "acquired": "acquire",
    "launched": "launch introduce unveil release",
    "replaces": "replace",
    "competes with": "compete_with compete_against",
    "works with": "work_with partner_with collaborate_with",
    "differs from": "differ_from",
    "part of": "belong_to",
    "married to": "marry",
    "starring": "star",
    "won": "win",
    "studied at": "graduate_from study_at",
    "died in": "die_in",
}
ACTIVE = {form: kind for wording, kind in _by_wording(_ACTIVE).items() for form in _forms(wording)}

# After "is", or straight after the phrase that they describe.
PASSIVE = _by_wording(
    {
        "includes": "composed_of comprised_of made_up_of divided_into",
        "based on": "based_on based_upon adapted_from derived_from",
        "depends on": "dependent_on dependent_upon",
        "associated with": "associated_with linked_to correlated_with",
        "used for": "used_for",
        "used in": "used_in",
        "known for": "known_for",
        "measured by": "measured_by",
        "characterised by": "characterized_by characterised_by",
        "expressed in": "expressed_in",
        "located in": "located_in situated_in headquartered_in based_in",
        "born in": "born_in",
        "married to": "married_to",
        "studied at": "educated_at",
        "named after": "named_after",
        "founded by": "founded_by co-founded_by established_by",
        "directed by": "directed_by",
        "written by": "written_by",
        "composed by": "composed_by",
        "performed by": "performed_by recorded_by sung_by",
        "published by": "published_by",
        "produced by": "produced_by",
        "starring": "starring",
    }
)
# "Y is caused by X" is stored as "X leads to Y".
REVERSED = {
    f"{form}_by": kind
    for wording, kind in _by_wording(_ACTIVE).items()
    for form in _forms(wording)[2:]
    if "_" not in wording
    and f"{form}_by" not in PASSIVE
    and wording not in ("marry", "star", "increase", "reduce", "decrease")
}
# "X founded Y" is stored as "Y founded by X".
MAKERS = _by_wording(
    {"founded by": "founded co-founded", "directed by": "directed", "written by": "wrote", "published by": "publishes"}
)

# "X is a NOUN of Y".
ROLES = _by_wording(
    {
        "is a": "type kind form example subset category",
        "part of": "part component element division branch unit stage step dimension pillar",
        "subsidiary of": "subsidiary",
        "member of": "member",
        "child of": "son daughter child",
        "parent of": "father mother",
        "sibling of": "brother sister",
        "married to": "wife husband spouse",
        "capital of": "capital",
        "measures": "measure measurement",
        "indicates": "indicator",
        "leads to": "cause",
    }
)
