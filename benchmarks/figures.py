"""Figures from reports: how often Ask's short answer is the right cell, and how often it is another number.

Usage: python -m benchmarks.figures [FOLDER OF THE FIVE FILINGS]

The questions are model-labelled. Those of `figure_questions.jsonl` are about Form 10-Q reports of Apple and NVIDIA.
The others are about two reports that are drawn here, in layouts that the filings do not have.
"""

import json
import re
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from retrieval import Library, Settings

_RIGHT_ALIGNED = [("ALIGN", (1, 0), (-1, -1), "RIGHT"), ("FONT", (0, 0), (-1, 0), "Helvetica-Bold")]
_LINED = [*_RIGHT_ALIGNED, ("LINEBELOW", (0, 0), (-1, -1), 0.3, "grey")]
_BOXED = [*_RIGHT_ALIGNED, ("GRID", (0, 0), (-1, -1), 0.5, "black")]
_SPANNED = [("SPAN", (1, 0), (2, 0)), ("SPAN", (3, 0), (4, 0)), ("ALIGN", (1, 0), (-1, 0), "CENTER")]

# The cover's lines, then a heading, a style and rows for each table.
_REPORTS: dict[tuple[str, ...], list[tuple[str, list[Any], str]]] = {
    ("Annual Report and Accounts", "Marrow Lane Foods plc", "For the year ended 31 March 2029"): [
        (
            "Consolidated income statement",
            _LINED,
            """|Note|2029|2028; ||£m|£m; Turnover|2|842.6|790.1; Cost of sales||(561.3)|(533.9);
            Gross profit||281.3|256.2; Distribution costs||(96.4)|(91.7); Operating profit|3|184.9|164.5;
            Finance costs|5|(12.8)|(14.1); Profit before tax||172.1|150.4; Profit for the year||131.0|117.2""",
        ),
        (
            "Consolidated balance sheet",
            _LINED,
            """£m|31 March 2029|31 March 2028; Goodwill|210.5|208.3; Inventories|64.2|58.8;
            Trade receivables|88.7|81.6; Total assets|363.4|348.7; Borrowings|(140.9)|(162.0)""",
        ),
        (
            "Our sites",
            _BOXED,
            "Site|Employees|Output (tonnes); Leeds|1,240|88,000; Cardiff|615|41,500; Perth|302|19,750",
        ),
    ],
    ("Quarterly Report", "Ostrander Rail Corporation", "For the quarterly period ended September 30, 2029"): [
        (
            "Statements of operations (in thousands, except per share data)",
            [*_RIGHT_ALIGNED, *_SPANNED],
            """|Three months ended September 30,||Nine months ended September 30,|; |2029|2028|2029|2028;
            Revenues:||||; Freight|$ 51,204|$ 47,880|$ 149,615|$ 140,032; Passenger|8,917|9,306|26,448|27,190;
            Total revenues|60,121|57,186|176,063|167,222; Fuel expense|7,733|8,452|22,870|25,311;
            Net income|$ 9,468|$ 7,925|$ 27,004|$ 22,657; Diluted earnings per share|$ 0.83|$ 0.69|$ 2.36|$ 1.97""",
        ),
        (
            "Operating statistics",
            _BOXED,
            "|Q3 2029|Q2 2029|Q3 2028; Carloads|31,540|30,112|29,876; On-time rate|91.2%|89.5%|87.9%",
        ),
    ],
}
_DRAWN_QUESTIONS = {
    "What was Marrow Lane Foods' revenue in 2029?": "842.6",
    "What was Marrow Lane's operating profit for the year ended 31 March 2028?": "164.5",
    "What was Marrow Lane Foods' profit before tax in the latest year?": "172.1",
    "How large were Marrow Lane Foods' inventories at 31 March 2028?": "58.8",
    "Marrow Lane Foods finance costs, 2028": "14.1",
    "What were Marrow Lane Foods' borrowings?": "140.9",
    "How many employees work at the Cardiff site?": "615",
    "What was the output of Leeds?": "88,000",
    "What were Ostrander's freight revenues in the three months ended September 30, 2028?": "47,880",
    "What was Ostrander Rail's total revenue in the first nine months of 2029?": "176,063",
    "How much did Ostrander spend on fuel in Q3 2029?": "7,733",
    "What was Ostrander's diluted EPS in the latest quarter?": "0.83",
    "What was Ostrander's net income in the third quarter of 2028?": "7,925",
    "How many carloads did Ostrander move in Q2 2029?": "30,112",
    "What was Ostrander's on-time rate in Q3 2028?": "87.9",
    "What was Ostrander's goodwill?": None,
    "What was Marrow Lane Foods' revenue in 2025?": None,
    "What was Ostrander's net income in Q1 2029?": None,
}


class FigureQuestion(NamedTuple):
    part: str
    text: str
    # None where the reports do not have it.
    figure: str | None


def draw_reports(folder: Path) -> None:
    styles = getSampleStyleSheet()
    for number, ((title, *cover), tables) in enumerate(_REPORTS.items()):
        story = [Paragraph(title, styles["Title"]), *(Paragraph(line, styles["Heading3"]) for line in cover)]
        story += [Paragraph(f"{cover[0]} presents its results."), PageBreak()]
        for heading, style, rows in tables:
            cells = [row.strip().split("|") for row in rows.split(";")]
            story += [
                Paragraph(heading, styles["Heading2"]),
                Table(cells, [130] + [90] * (len(cells[0]) - 1), style=style),
            ]
        SimpleDocTemplate(str(folder / f"{number}.pdf")).build(story)


def measure(library: Library, cases: list[FigureQuestion]) -> dict[str, dict[str, int]]:
    """Where the reports do not have the figure, no answer is the right one."""
    counts: dict[str, dict[str, int]] = defaultdict(lambda: {"questions": 0, "right": 0, "wrong": 0})
    for case in cases:
        answer = library.ask(case.text).short_answer
        numbers = re.findall(r"\d(?:[\d,.]*\d)?", answer or "")
        is_right = numbers[:1] == [case.figure] if case.figure else not numbers
        counts[case.part]["questions"] += 1
        counts[case.part]["right"] += is_right
        counts[case.part]["wrong"] += bool(numbers) and not is_right
        if not is_right:
            print(f"{case.text} {answer} (should be {case.figure})", file=sys.stderr)
    return counts


def main() -> None:
    cases = [FigureQuestion("drawn reports", text, figure) for text, figure in _DRAWN_QUESTIONS.items()]
    with tempfile.TemporaryDirectory() as scratch, Library("figures", Settings(home=Path(scratch))) as library:
        (drawn := Path(scratch, "drawn")).mkdir()
        draw_reports(drawn)
        library.add(drawn)
        if len(sys.argv) > 1:
            library.add(Path(sys.argv[1]))
            lines = Path(__file__).with_name("figure_questions.jsonl").read_text(encoding="utf-8").splitlines()
            cases += [FigureQuestion(**json.loads(line)) for line in lines]
        print(json.dumps(measure(library, cases), indent=2))


if __name__ == "__main__":
    main()
