"""Small MusicXML lead sheets."""


def note(step, beats=2, extra="", octave=4):
    pitch = f"<pitch><step>{step}</step><octave>{octave}</octave></pitch>" if step else "<rest/>"
    return f"<note>{pitch}<duration>{beats}</duration>{extra}</note>"


def ending(number, content, repeats=False):
    repeat = '<repeat direction="backward"/>' * repeats
    return (
        f'<barline location="left"><ending number="{number}" type="start"/></barline>{content}'
        f'<barline location="right"><ending number="{number}" type="stop"/>{repeat}</barline>'
    )


def score(path, *bars):
    """In 2/4."""
    time = "<time><beats>2</beats><beat-type>4</beat-type></time>"
    bars = (f"<attributes><divisions>1</divisions>{time}</attributes>{bars[0]}", *bars[1:])
    measures = "".join(f'<measure number="{n}">{bar}</measure>' for n, bar in enumerate(bars, 1))
    parts = '<part-list><score-part id="P"><part-name>Voice</part-name></score-part></part-list>'
    path.write_text(f'<score-partwise>{parts}<part id="P">{measures}</part></score-partwise>')
    return path
