"""The named statistics in musicians' words."""

import re
from functools import cache

# By what a statistic's name starts with. In [a/b], `a` is for a high value and `b` for a low one.
# {0} is the kind that a share is of, and \1 and \2 are the pattern's groups.
_PHRASES = {
    "pitch|register in 2 s": "[higher/lower] notes",
    "notes in": "[more/fewer] notes in {0}",
    "pitch class": "[more/less] use of the note {0}",
    "degree": "[more/less] use of scale degree {0}",
    "variety of pitch.*": "[more/fewer] different pitches",
    "fit to a (major|minor) key": r"a [stronger/weaker] sense of a \1 key",
    "major over minor.*": "[more major/more minor] harmony",
    "pitch classes at once": "[richer/sparer] harmony",
    "sounding together": "[more/less] of {0} sounding together",
    "chord in .*": "[more/less] of the chord type '{0}'",
    "root in .*": "[more/fewer] chords on degree {0}",
    "root movement in .*": "[more/less] root movement by {0}",
    "fit to a chord in .*": "[clearer/more blurred] chords",
    "change of harmony in .*": "[faster/slower] changes of harmony",
    "fit to a key in 6 s": "[more diatonic/more chromatic] passages",
    "changes of key": "[more/fewer] changes of key",
    "time on the home tonic": "[more/less] time in the home key",
    "(melody|bass) pitch": r"[higher/lower] \1 notes",
    "(melody|bass) step size": r"[wider/narrower] steps in the \1",
    "(melody|bass) gap in log2 s": r"[slower/faster] \1 notes",
    "(melody|bass) step": r"[more/fewer] \1 moves {0}",
    "(melody|bass) degree": r"[more/less] of scale degree {0} in the \1",
    "(melody|bass) turns": r"a \1 that changes direction [more/less] often",
    "(melody|bass) returns to the note before": r"[more/fewer] neighbour notes in the \1",
    "(melody|bass) leaps after long notes": r"[more/fewer] leaps after long notes in the \1",
    "(melody|bass) variety of steps": r"[more/less] varied intervals in the \1",
    "(melody|bass) share of chords": r"a \1 that moves at [more/fewer] of the onsets",
    "outer voices": "[more/less] {0} motion of the outer voices",
    "top above bass": "melody and bass [more/less] often {0} apart",
    "length in log2 s": "a [longer/shorter] piece",
    "gap in log2 s": "[longer/shorter] gaps between onsets",
    "gap": "[more/fewer] onsets about {0} apart",
    "gap to the one before": "[more/fewer] successive note values in the ratio {0}",
    "unevenness of equal gaps": "[looser/tighter] timing",
    "notes (?:a second|in 4 s) in log2": "[busier/sparser] passages",
    "variety of gaps": "a [more/less] varied rhythm",
    "(?:clarity|contrast) of the pulse": "a [clearer/vaguer] pulse",
    "pulse in log2 s": "a [slower/faster] pulse",
    "tempo in log2 bpm": "a [faster/slower] tempo",
    "beats in a bar": "[longer/shorter] bars",
    "compound metre": "[compound/simple] metre",
    "changes of metre": "[more/fewer] changes of metre",
    "distance from the grid": "notes [further from/closer to] the grid",
    "place in the bar|onset in the beat": "[more/fewer] notes {0}",
    "melody in the beat": "[more/fewer] melody notes {0}",
    "onset value": "[more/fewer] {0} notes",
    "melody value": "[more/fewer] {0} notes in the melody",
    "onset syncopation": "[more/less] syncopation",
    "melody syncopation": "a [more/less] syncopated melody",
    "likeness to an earlier 3 s": "[more/less] repetitive harmonies",
    r"runs of (\d) (.*) heard before": r"[more/fewer] repeated runs of \1 \2",
    r"same (\w+) 1 bars later": r"[more/less] repetition of the \1 from bar to bar",
    r"same (\w+) (\d) bars later": r"[more/less] repetition of the \1 after \2 bars",
    r"same (\w+) in an earlier bar": r"[closer/freer] repeats of an earlier bar's \1",
    "velocity": "[louder/softer] notes",
    "loudness in 2 s": "[louder/softer] passages",
    "change of loudness in 2 s": "[more rising/more falling] dynamics",
    "accent": "[stronger/weaker] accents",
    "melody velocity": "[louder/softer] melody notes",
    "change of melody velocity": "[larger/smaller] changes of loudness in the melody",
    "top louder than bottom": "[more/less] prominent top notes",
    "louder when (higher|denser)": r"[more/less] loudness where the music is \1",
    "louder when longer": "[more/less] weight on long notes",
    "louder when later": "[more/less] of a build towards the end",
    "steadiness of loudness": "[smoother/more abrupt] dynamics",
    r"velocity of (\w+) notes": r"[louder/softer] \1 notes",
    "note length in log2 s": "[longer/shorter] notes",
    "note length": "[more/fewer] notes about {0} long",
    "chord spread in s": "[more/less] spread chords",
    "top ahead in s": "[earlier/later] top notes in chords",
    "(melody|bass) legato in log2": r"[more legato/more detached] \1 notes",
    r"length of (\w+) notes in log2 s": r"[longer/shorter] \1 notes",
    "notes under the pedal": "[more/less] pedal",
    "ringing in log2 s": "[longer/shorter] ringing notes",
    "longer by the pedal in log2": "[longer/shorter] sustains by the pedal",
    "between the pedal's cuts in log2 s": "[longer/shorter] spans of the pedal",
    "chords of": "[more/fewer] onsets of {0}",
    "keys down": "[more/less] time with {0} held",
    "spacing": "[more/fewer] neighbouring voices {0} apart",
    "voices": "[thicker/thinner] textures",
    "chord span": "[wider/closer] chords",
    "step between top notes": "[wider/narrower] jumps between top notes",
    "silence": "[more/less] silence",
    "parts in log2|variety of parts": "[more/fewer] parts",
    "variety of programs": "[more/fewer] different instruments",
    "notes of": "[more/less] {0}",
    "share of drums": "[more/less] drumming",
    "hits on": "[more/less] {0}",
    "drum gap in log2 s": "[longer/shorter] gaps between hits",
    "(.*) velocity": r"[louder/softer] hits on the \1",
    "(.*) in the (?:bar|beat)": r"[more/less] \1 {0}",
}
_CHOICE = re.compile(r"\[(.*?)/(.*?)\]")
_ENDS = {"low": False, "lower quartile": False, "upper quartile": True, "high": True}
_INTERVALS = {"unison": "a unison", "tritone": "a tritone", "octave": "an octave"}
_INTERVALS |= {"P4": "a fourth", "P5": "a fifth", "wider": "over a twelfth"}
_INTERVALS |= {
    f"{quality}{size}": f"a {word} {name}"
    for quality, word in (("m", "minor"), ("M", "major"))
    for size, name in ((2, "second"), (3, "third"), (6, "sixth"), (7, "seventh"))
}
_UNITS = {
    "notes a second": " a second",
    "notes in 4 s": " in 4 s",
    "variety": " bits",
    " in s,": " s",
}
_IN_A_BEAT = ("", "the second sixteenth of ", "the off-beat of ", "the last sixteenth of ")
_TWELFTHS = {0: "on the beat", 3: "on the second sixteenth", 4: "on the second triplet"}
_TWELFTHS |= {6: "on the off-beat", 8: "on the last triplet", 9: "on the last sixteenth"}


def in_words(statistic: str, is_high: bool) -> str:
    """What a high or a low value of it sounds like."""
    phrase, detail = _phrase(statistic)
    if detail == "deviation":
        both = _CHOICE.sub(r"\1 and \2", phrase)
        return f"{'more' if is_high else 'less'} contrast between {both}"
    words = _CHOICE.sub(r"\1" if is_high else r"\2", phrase)
    if detail in _ENDS:
        return f"{words} {'at times' if _ENDS[detail] == is_high else 'throughout'}"
    return words.format(_kind(detail))


def value_text(statistic: str, value: float) -> str:
    """With its unit, and out of any logarithm."""
    phrase, detail = _phrase(statistic)
    if detail == "deviation":
        return f"±{value:.2g}"
    if unit := re.search(r" in log2( s| bpm)?", statistic):
        plus_one = bool(re.match("rhythm: (length|notes)", statistic))
        return f"{2**value - plus_one:.3g}{unit[1] or _unit(statistic)}"
    if "{0}" in phrase and not re.match("drums: .* in the", statistic):
        return f"{value:.0%}" if value >= 0.095 or not value else f"{value:.1%}"
    number = f"{value:.3g}" if abs(value) >= 10 else f"{round(value, 3) + 0.0:.2g}"
    return number + _unit(statistic)


def _unit(statistic: str) -> str:
    return next((unit for words, unit in _UNITS.items() if words in statistic), "")


def is_plain(statistic: str) -> bool:
    """A share, a single figure or a centre: easier to hear than a percentile or a deviation."""
    return _phrase(statistic)[1] not in (*_ENDS, "deviation")


def subject(statistic: str) -> str:
    """The same for the statistics that say one thing in several ways."""
    phrase, detail = _phrase(statistic)
    return phrase.format(detail)


@cache
def _phrase(statistic: str) -> tuple[str, str]:
    stem, _, detail = statistic.partition(": ")[2].partition(", ")
    matches = ((re.fullmatch(pattern, stem), phrase) for pattern, phrase in _PHRASES.items())
    return next(match.expand(phrase) for match, phrase in matches if match), detail


def _kind(detail: str) -> str:
    if place := re.fullmatch(r"(\d+)/(12|16)", detail):
        number = int(place[1])
        if place[2] == "16":
            return f"on {_IN_A_BEAT[number % 4]}beat {number // 4 + 1}"
        return _TWELFTHS.get(number, f"{detail} into the beat")
    if step := re.fullmatch(r"(up|down) (.*)", detail):
        return f"{step[1]} {_INTERVALS.get(step[2], step[2])}"
    return "to the same note" if detail == "repeated" else _INTERVALS.get(detail, detail)
