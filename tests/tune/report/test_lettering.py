import warnings

import numpy as np
from support import predictions

from tune.report.confusion import confusion_files
from tune.report.lettering import Key


def test_what_the_font_lacks_is_numbered_once():
    key = Key()
    names = ["Batería", "爵士", "джаз", "موسيقى", "爵士"]
    assert list(map(key.label, names)) == ["Batería", "#1", "джаз", "#2", "#1"]
    assert key.lines == ["#1 is 爵士", "#2 is موسيقى"]


def test_a_picture_has_no_missing_glyph_and_comes_with_its_key():
    own = predictions("ab", [0, 1], np.array([0.2, 0.9]), classes=("$x^$", "爵士"))
    with warnings.catch_warnings(action="error"):
        files = confusion_files(own)
    assert files["key.txt"].decode() == "#1 is 爵士"
