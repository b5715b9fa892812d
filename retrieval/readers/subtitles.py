"""WebVTT and SRT transcripts: what each speaker says, in stretches that are cited by their time."""

import html
import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import webvtt

from retrieval.errors import InputError
from retrieval.readers.decoding import clean_line
from retrieval.readers.file import File
from retrieval.readers.labels import SENTENCE_END
from retrieval.readers.outline import Outline
from retrieval.records.documents import ParsedDocument

# A stretch ends with a sentence once it is this long, so that it makes about one passage.
_STRETCH_CHARACTERS = 450
_PAUSE_SECONDS = 20
_VOICE = re.compile(r"<v(?:\.\S+)?\s+([^>]+)>")
_STYLING = re.compile(r"</?(?:[ibuvc]|font|lang|ruby|rt)(?:[ .][^<>]*)?>|<[\d:.]+>|\{\\[^{}]*\}", re.IGNORECASE)


class _Cue(NamedTuple):
    start: int
    end: int
    speaker: str
    text: str


def read(file: File) -> Iterator[ParsedDocument]:
    text = "\n".join(line.strip() for line in file.text().strip().split("\n"))
    try:
        captions = webvtt.from_buffer(io.StringIO(text), format="vtt" if text.startswith("WEBVTT") else "srt").captions
    except webvtt.errors.MalformedFileError as error:
        raise InputError(f"{file.name} does not start as WebVTT or SRT does. Rename it to .txt to add it.") from error
    if (lost := len(re.findall(r"^[\d:.,]+ *-->.*\n.", text, re.MULTILINE)) - len(captions)) > 0:
        file.warnings.append(f"{lost:,} captions were left out, because their times or numbers cannot be read.")
    outline = Outline()
    for stretch in _stretches(_cues(captions)):
        outline.heading(1, f"{_clock(stretch[0].start)}–{_clock(max(cue.end for cue in stretch))}")
        for speaker, cues in groupby(stretch, key=lambda cue: cue.speaker):
            outline.paragraph((f"{speaker}: " if speaker else "") + " ".join(cue.text for cue in cues))
    yield outline.document(file, {})


def _cues(captions: list[webvtt.Caption]) -> Iterator[_Cue]:
    on_screen: list[str] = []
    last_end = None
    for caption in captions:
        speaker, shown = "", list[str]()
        for line in caption.lines:
            speaker = html.unescape(voice[1]) if (voice := _VOICE.search(line)) else speaker
            if text := clean_line(html.unescape(_STYLING.sub("", line))):
                # Automatic captions roll: each starts with the line that the one before ended with.
                rolls = not shown and not speaker and caption.start == last_end and [text] == on_screen[-1:]
                shown.append(text)
                if not rolls:
                    yield _Cue(caption.start_in_seconds, caption.end_in_seconds, speaker, text)
        on_screen, last_end = shown, caption.end


def _stretches(cues: Iterator[_Cue]) -> Iterator[list[_Cue]]:
    stretch: list[_Cue] = []
    length = 0
    for cue in cues:
        if stretch:
            last = stretch[-1]
            can_end = last.text.endswith(SENTENCE_END) or last.speaker != cue.speaker
            if cue.start - last.end > _PAUSE_SECONDS or length > _STRETCH_CHARACTERS * (1 if can_end else 2):
                yield stretch
                stretch, length = [], 0
        stretch.append(cue)
        length += len(cue.text)
    if stretch:
        yield stretch


def _clock(seconds: int) -> str:
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
