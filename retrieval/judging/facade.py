"""A library's judging, in one place."""

from retrieval.judging.findings import Findings
from retrieval.judging.grades import Grades
from retrieval.judging.questions import Questions
from retrieval.judging.runs import Runs, Searcher
from retrieval.resources import Resources


class Judging:
    def __init__(self, resources: Resources, searcher: Searcher) -> None:
        self.resources = resources
        self.read_only = resources.settings.read_only
        self.questions = Questions(resources.catalog)
        self.grades = Grades(resources.catalog)
        self.findings = Findings(resources.catalog)
        self.runs = Runs(resources, searcher)
