from retrieval.ingest.extraction import local
from retrieval.providers.parser import load_parser
from retrieval.records.documents import Chunk, Metadata


def extract(title, chunks, subject=""):
    return next(local.extract(load_parser("en_core_web_sm"), [(Metadata(title=title, subject=subject), chunks)]))


def chunk(text, *headings):
    return Chunk(content=text, headings=headings, start=0, end=len(text))


def extracted(text, *headings, title="notes.txt"):
    return extract(title, [chunk(text, *headings)])[0]


def by_name(extraction):
    return {mention.name: mention for mention in extraction.mentions}


def triples(extraction):
    names = {mention.key: mention.name for mention in extraction.mentions}
    return {(names[each.source], each.phrase, names[each.target]) for each in extraction.relations if each.directed}
