"""Text into sentences, in any language: sentencex, with rules for what it leaves out."""

from collections.abc import Iterator
from itertools import accumulate, pairwise

import regex
import sentencex

_FALSE_END = regex.compile(
    r"""
      (?<=\b(?:و?[دأم]|им|св|ген|проф)\.[ ])       # a title before a name
    | (?<=\b(?:млн|млрд|трлн|рт|Inc)\.[ ])\p{Ll}    # an abbreviation in mid-sentence
    | (?<=\w\.)(?i:ru|ру|ua|kz|by|com)\b            # an outlet named after its domain
    """,
    regex.VERBOSE,
)

# Amharic and Tigrinya typists often write the full stop ። as two word spaces or two colons.
_TYPED_ETHIOPIC_STOP = regex.compile(r"(?:፡፡|(?<=\p{Ethiopic})::)[\"”»’)]*")

# Thai has no full stop. A space ends a sentence, but also a clause, a name or an item of a list,
# so it counts only beside a word that opens or closes sentences, or between two long runs.
_THAI_SPACE = regex.compile(
    r"""
    (?<!ว่า|คือ|ได้แก่|เช่น|อาทิ|และ|หรือ|ของ|โดย|กับ|ที่|จาก|ทั้งนี้|นอกจากนี้|ก่อนหน้านี้|ก็ตาม|,)
    [ ]
    (?!และ|หรือ|แต่|ซึ่ง|ที่|โดย|เพื่อ|เพราะ|เนื่องจาก|จึง|จน|ก็|ว่า|ได้|จะ|คือ|เป็น|ของ|กับ|พร้อม|รวม|ทำให้|กล่าว
      |เช่น|หลัง|จาก|ถึง|ตาม|ด้วย|ถูก|ยัง)
    (?:
        (?=อย่างไรก็|ทั้งนี้|นอกจากนี้|ขณะเดียวกัน|ขณะนี้|ก่อนหน้านี้|ต่อมา|ล่าสุด|เบื้องต้น|ด้านนา|ดังนั้น
          |เขา|เธอ|พวกเขา|นาย|นาง|เจ้าหน้าที่|ตำรวจ|ผู้สื่อข่าว|นี่)
      | (?<=(?:แล้ว|ด้วย|ครับ|ค่ะ|ต่อไป|ดังกล่าว|เท่านั้น|เช่นกัน|กล่าว|เลย|อย่างใด)[ ])(?=\p{Thai})
      | (?<=\p{Thai}{30}[ ])(?=\p{Thai}{20})
    )
    """,
    regex.VERBOSE,
)
_SHORTEST_THAI_SENTENCE = 40


def split_sentences(text: str, lang: str) -> list[str]:
    """The sentences in order, with white space made single. Nothing else is lost or changed."""
    return [sentence for line in paragraphs(text) for sentence in split_paragraph(line, lang)]


def paragraphs(text: str) -> list[str]:
    """The lines that are not empty. One that was wrapped in mid-sentence is made whole again."""
    found: list[list[str]] = []
    wrapped = False
    for line in text.splitlines():
        words = line.split()
        if words and wrapped and words[0][0].islower():
            found[-1] += words
        elif words:
            found.append(words)
        wrapped = bool(words) and (words[-1][-1].isalnum() or words[-1][-1] == ",")
    return [" ".join(words) for words in found]


def split_paragraph(paragraph: str, lang: str) -> list[str]:
    """The sentences of one of `paragraphs`."""
    cuts = [
        # An unclosed quotation mark opens the next sentence.
        cut - 1 if paragraph.endswith((' "', " “", " «"), 0, cut) else cut
        for cut in accumulate(map(len, sentencex.segment(lang, paragraph)[:-1]))
        if not _FALSE_END.match(paragraph, cut)
    ]
    if lang == "th":
        cuts += _thai_cuts(paragraph)
    elif lang in ("am", "ti"):
        cuts += (stop.end() for stop in _TYPED_ETHIOPIC_STOP.finditer(paragraph))
    pieces = (paragraph[start:end] for start, end in pairwise([0, *sorted(cuts), len(paragraph)]))
    return [sentence for piece in pieces if (sentence := piece.strip())]


def _thai_cuts(paragraph: str) -> Iterator[int]:
    start = 0
    for space in _THAI_SPACE.finditer(paragraph):
        if space.end() - start >= _SHORTEST_THAI_SENTENCE:
            start = space.end()
            yield start
