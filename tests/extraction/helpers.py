from retrieval.ingest.extraction.local import extract
from retrieval.records.documents import Chunk


def chunk(text, *headings):
    return Chunk(content=text, headings=headings, start=0, end=len(text))


def extracted(text, *headings, title="notes.txt"):
    return extract(title, [chunk(text, *headings)])[0]


def by_name(extraction):
    return {mention.name: mention for mention in extraction.mentions}


def triples(extraction):
    names = {mention.key: mention.name for mention in extraction.mentions}
    return {(names[each.source], each.type, names[each.target]) for each in extraction.relations if each.directed}
