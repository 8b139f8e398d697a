"""Sentences that dangle or mislead when they are lifted out of their article."""

import re

# Matched at the start: pronouns, connectives, and pronouns in the first clause. In Russian,
# also a verb whose subject is left out.
_POINTS_BACK = {
    "en": r"(?:he|she|it|they|his|her|its|their|this|that|these|those|such|both|but|and|or|so|yet"
    r"|however|also|instead|still|then|meanwhile|another|others?|in addition|the (?:latter|pair))\b"
    r"|.*\b(?:he|she|they) (?:also )?(?:said|says|added|told|wrote|explained|continued)\b"
    r"|.* (?:added|continued)\W*$"
    r"|(?:[^\s,]+ ){1,6}(?:also|he|she|they|these|this(?! (?:week|month|year|season)))\b",
    "ru": r"(?:он[аио]?|е[гё]о?|ее|ему|ей|их|им|эт\w{1,3}|так\w{0,3}|там|тогда|но|и|а|однако|тем не"
    r"|зато|поэтому|затем|кроме того|в то же|вместе с тем|в свою очередь|в частности|например)\b"
    r"|(?:[^\s,]+ ){1,6}(?:он[аи]?|н?(?:его|е[её]|ей|ему|их|им)|эт\w{1,3}|также|же|еще)\b"
    r"|(?:к|в|о|с|на|по) так\w{1,3} |\w{2,}[аяеи]л(?:а|ся|ась)? (?:в|на|с) "
    r"|.*[-–—] ?\w+ он[аи]?\W*$",
    "uk": r"(?:він|вон[аио]|його|її|їх|це|цей|ця|також|але|однак|крім того|(?:про це|при цьому))\b",
    "es": r"(?:él|ella|ell[oa]s|sus?|est[eoa]s?|es[eoa]s?|pero|y|sin embargo|además|también)\b",
    "pt": r"(?:el[ea]s?|seus?|suas?|is[st]o|es[st][ea]s?|mas|e|porém|além disso|também)\b",
    "fr": r"(?:ils?|elles?|son|sa|ses|leurs?|ce|cet|cette|ces|cela|mais|et|cependant|toutefois)\b",
    "it": r"(?:lui|lei|loro|quest[oaie]|ciò|ma|e|però|tuttavia|inoltre|anche)\b",
    "de": r"(?:er|sie|sein\w{0,2}|ihr\w{0,2}|dies\w{0,2}|dabei|damit|doch|aber|und|auch|zudem)\b",
    "tr": r"(?:o|bu|bunun|ancak|ayrıca|ama)\b",
    "ar": r"و?(?:هو|هي|هم|هذا|هذه|ذلك|لكن|كما|أضاف|أضافت|تابع)\b",
    "hi": r"(?:वह|वे|यह|उन्होंने|उनक\S+|उसने|इससे|इसके|लेकिन|हालांकि)\s",
    "zh": r"[他她它这這此该該但而]|不[过過]|然而|另外",
    "ja": r"彼|これ|それ|この|その|しかし|また|一方",
    "ko": r"(?:그는|그녀는|그들은|이는|이에|그러나|하지만|또한?|한편)\s",
    "th": r"เขา|เธอ|พวกเขา|อย่างไรก็|ทั้งนี้|นอกจากนี้",
}
_PATTERNS = {lang: re.compile(rf"\W*+(?:{pattern})") for lang, pattern in _POINTS_BACK.items()}

_I_OR_WE = {
    "en": re.compile(r"\b(?:I|[Ww]e|[Mm]y|[Oo]ur)\b"),
    "ru": re.compile(r"\b(?:[Яя]|[Мм]ы|[Мм]не|[Мм]еня|[Нн]а[мс]|[Нн]аш\w{0,3})\b"),
}
_QUOTED = re.compile(r"[\"“«„][^\"“”«»]*[\"“”»]|(?<!\w)[‘'].*[’']")
_ONLY_SPEECH = re.compile(r"[\"“«„「][^\"“”«»「」]*[\"“”»」]?\W*$|[-–—] ")
# An opening quotation too long to be a name, a word to the reader, or "X reported this".
_ASIDE = re.compile(r"^[\"“«„「][^\"“”«»「」]{25}|\b(?:[Yy]our?|[Вв]ы|[Вв]а[мс])\b|^Об этом ")


def leans_on_previous(sentence: str, lang: str) -> bool:
    pattern = _PATTERNS.get(lang)
    return bool(_ONLY_SPEECH.match(sentence) or (pattern and pattern.match(sentence.lower())))


def hides_its_speaker(sentence: str, lang: str) -> bool:
    """The middle of a long quotation: "we" or "I" outside quotation marks."""
    pattern = _I_OR_WE.get(lang)
    return bool(pattern and pattern.search(sentence) and pattern.search(_QUOTED.sub("", sentence)))


def is_aside(sentence: str) -> bool:
    """Comment on the news, or a question, rather than the news."""
    return sentence.endswith(("?", "？", "؟")) or _ASIDE.search(sentence) is not None
