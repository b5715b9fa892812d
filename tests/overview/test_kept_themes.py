from retrieval import Filters, Library
from retrieval.overview import kept_themes


def test_another_process_reads_the_themes_and_does_not_work_them_out(own_sample, monkeypatch):
    themes = own_sample.themes()
    monkeypatch.setattr(kept_themes, "theme_map", None)
    with Library(own_sample.name, own_sample.resources.settings) as other:
        assert other.themes() == themes != []


def test_kept_themes_outlast_no_change_and_serve_no_filter(own_sample):
    removed, kept, *_ = own_sample.documents()
    quoted = [s.text for t in own_sample.themes() for s in t.sentences if s.citation.document_id == removed.id]
    assert {id_ for theme in own_sample.themes(Filters(books=(kept.id,))) for id_ in theme.documents} == {kept.id}
    own_sample.remove(removed.id)
    catalog = own_sample.resources.folder.catalog.read_bytes()
    assert quoted and not any(text[:40].encode() in catalog for text in quoted)
    with Library(own_sample.name, own_sample.resources.settings) as other:
        assert removed.id not in {id_ for theme in other.themes() for id_ in theme.documents}
