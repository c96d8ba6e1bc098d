"""From a file as it is written to the music that it means: its drum map, and its real bars."""

from dataclasses import dataclass

from encoders.beats.finding import with_found_beats
from encoders.kits.maps import GENERAL_MIDI, DrumMap
from encoders.kits.recognition import recognise, unknown_map
from encoders.notes import Notes


@dataclass(frozen=True)
class Interpretation:
    """What the user knows of some files. The rest is found from their notes."""

    drum_map: DrumMap | None = None
    keeps_bars: bool = False

    def of(self, notes: Notes) -> Notes:
        """In General MIDI's pitches, and in the bars that they follow."""
        drum_map = self._map_of(notes)
        if drum_map is None:
            raise unknown_map(notes.pitch)
        notes = drum_map.applied(notes)
        return notes if self.keeps_bars else with_found_beats(notes, notes)

    def in_real_bars(self, notes: Notes) -> Notes:
        """With the pitches that the file has. Rhythm alone needs no known map."""
        if self.keeps_bars:
            return notes
        return with_found_beats(notes, (self._map_of(notes) or GENERAL_MIDI).applied(notes))

    def _map_of(self, notes: Notes) -> DrumMap | None:
        seconds, pitch = notes.onset_seconds[notes.is_drum], notes.pitch[notes.is_drum]
        if notes.is_general_midi or not len(pitch):
            return GENERAL_MIDI
        in_a_band = len(pitch) < len(notes) + notes.left_out
        found = self.drum_map or recognise(seconds, pitch, in_a_band)
        # Sound effects are no reason to refuse a whole arrangement.
        return found or (None if notes.instrument == "drums" else GENERAL_MIDI)


AUTOMATIC = Interpretation()
AS_THEY_ARE = Interpretation(GENERAL_MIDI, keeps_bars=True)
