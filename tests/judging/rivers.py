"""A small collection to judge."""

from retrieval.judging.files import source_of
from retrieval.records.evaluation import EvaluationOptions

RIVERS = {
    "Danube": "The Danube flows through Vienna and Budapest into the Black Sea.",
    "Rhine": "The Rhine flows through Basel and Cologne into the North Sea.",
    "Thames": "The Thames flows through Oxford and London into the North Sea.",
    "Seine": "The Seine flows through Paris and Rouen into the English Channel.",
    "Nile": "The Nile flows through Khartoum and Cairo into the Mediterranean Sea.",
    "Tiber": "The Tiber flows through Rome into the Tyrrhenian Sea.",
    "Vistula": "The Vistula flows through Warsaw into the Baltic Sea.",
    "Tagus": "The Tagus flows through Toledo and Lisbon into the Atlantic Ocean.",
    "Elbe": "The Elbe flows through Dresden and Hamburg into the North Sea.",
    "Po": "The Po flows through Turin into the Adriatic Sea.",
    "Loire": "The Loire flows through Tours and Nantes into the Bay of Biscay.",
    # Long enough for several passages.
    "Volga": " ".join(f"Stretch {n} of the Volga carries barges of grain towards the Caspian Sea." for n in range(50)),
}


def question_about(river):
    return f"Into which sea does the {river} flow?"


def passages_of(library, title):
    return library.browse.document_passages(library.document(title).id)


def add_questions(library, *lines):
    library.judging.add_questions("mine", "\n".join(lines))
    return list(library.judging.questions.all("mine").values())


def import_bytes(library, data, file="labels.csv", **options):
    data = data.encode() if isinstance(data, str) else data
    return library.judging.import_(source_of({file: data}), **options)


def exported(library, format_="qrels", **options):
    return library.judging.export(format_, EvaluationOptions(**options)).data


def grades_by_text(library, ranked="passages", **options):
    questions = library.judging.questions.all()
    grades = library.judging.grades.ledger().qrels(ranked, **options).grades
    return {questions[id_].text: labels for id_, labels in grades.items()}
