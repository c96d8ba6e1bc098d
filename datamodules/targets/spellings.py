"""Which ways of writing a label mean one class: `Rock` and `rock` do, `M3` and `m3` don't."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

type Spellings = dict[str, tuple[str, ...]]
"""Each class, with all the ways in which it is written."""

_NOTE = r"[a-h](?:is|es|s|x)?"  # with the German names
_NUMERAL = r"b{0,2}(?:i{1,3}|i?v|vi{1,2})"
_QUALITY = r"m|ma|mi|maj|min|dim|aug|dom|sus|add|alt|inv|no|omit|flat|sharp|b|ø|δ"
# The letters of a chord, key, interval or Roman numeral, between any digits and signs.
_NOTATION = re.compile(
    rf"(?:{_NOTE}|{_NUMERAL}|m|p|aa|dd)(?:{_QUALITY})*|(?:{_NOTE}b?|{_NUMERAL})o", re.IGNORECASE
)
_KEY_IN_WORDS = re.compile(r"\b[a-h][#b♯♭]?[-_ ](?:major|minor)\b", re.IGNORECASE)
_WORD = re.compile(r"[^\W\d_]+(?:[&'][^\W\d_]+)*")  # the B of R&B is no note
_NO_VALUE = re.compile(r"|#(n/a|[a-z/0]+[!?])|n/a|nan|null|-|\?")
_LISTED = 5


def is_missing(cell: str) -> bool:
    return bool(_NO_VALUE.fullmatch(cell.lower()))


def in_one_spelling(
    labels: Iterable[str], noun: str = "class"
) -> tuple[dict[str, str], Spellings, list[str]]:
    """Each label's name, each name's labels, and remarks on how they were read."""
    spellings = find_spellings(labels)
    name_of = {label: name for name, written in spellings.items() for label in written}
    return name_of, spellings, spelling_remarks(spellings, noun)


def plain_label(label: str) -> str:
    """Equal for the spellings of one class. Case is kept where it may carry meaning."""
    text = re.sub(r"^(\d+)[.,]0$", r"\1", " ".join(label.split()))
    text = _KEY_IN_WORDS.sub(lambda key: key[0].casefold(), text)
    return _WORD.sub(_plain_word, text)


def _plain_word(word: re.Match[str]) -> str:
    is_notation = _NOTATION.fullmatch(word[0])
    if not is_notation and re.search(r"[a-z]M$", word[0]):  # major, as in SolM7 or upM3
        return word[0][:-1].casefold() + "M"
    return word[0] if is_notation else word[0].casefold()


def find_spellings(labels: Iterable[str]) -> Spellings:
    """A class is named by its most common spelling."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for label, count in sorted(Counter(labels).items()):
        counts[plain_label(label)][label] = count
    return {" ".join(own.most_common(1)[0][0].split()): tuple(own) for own in counts.values()}


def spelling_remarks(spellings: Spellings, noun: str = "class") -> list[str]:
    """What was merged, and what looks as if it might have been."""
    remarks = [
        f"The labels {_quoted(written)} are read as one {noun}, {name}."
        for name, written in spellings.items()
        if len(written) > 1
    ]
    by_letters = defaultdict(list)
    for name in spellings:
        by_letters[name.casefold()].append(name)
    if alike := [_quoted(names) for names in by_letters.values() if len(names) > 1]:
        more = f"; and {len(alike) - _LISTED} more" if len(alike) > _LISTED else ""
        remarks.append(
            "These labels differ only in case and are kept apart, as chords, intervals and keys "
            f"must be: {'; '.join(alike[:_LISTED])}{more}. Write them alike if they are one {noun}."
        )
    return remarks


def _quoted(labels: Iterable[str]) -> str:
    return " and ".join(f"'{label}'" for label in labels)
