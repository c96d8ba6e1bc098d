"""From the bytes of a MIDI or MusicXML file to its notes."""
