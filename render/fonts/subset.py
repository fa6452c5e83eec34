"""Cut the fonts that HTML handouts embed out of Latin Modern.

    pip install fonttools brotli
    python render/fonts/subset.py FOLDER

FOLDER holds Latin Modern's OpenType files, at any depth (Debian's fonts-lmodern has them).
"""

import sys
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

TEXT = "20-7E,A0-17F,2010-2027"
MATH = (
    "20-7E,A0-B7,D7,F7,131,237,2C6-2DC,300-30C,332,391-3F5,2016,2020,2026,2032-2034,203E,2061-2064,"
    "20D6-20D7,2102-2135,2190-2198,21A6,21D0-21D4,21DD,2200-22FF,2308-230B,23DE-23DF,25A1,25B3,"
    "27C2,27E8-27E9,27F5-27FC,2713,2A00-2A02,2A7D-2A7E,2AAF-2AB0,"
    "1D400-1D4B5,1D504-1D56B,1D5A0-1D5D3,1D6A4-1D755,1D7CE-1D7E1"
)
FACES = {
    "regular": ("lmroman10-regular.otf", TEXT),
    "bold": ("lmroman10-bold.otf", TEXT),
    "math": ("latinmodern-math.otf", MATH),
}


def suit_browsers(font):
    """Browsers leave out two of TeX's rules for scripts, so the font takes them over."""
    # TeX lowers a subscript by the depth of its base only if that is more than one letter.
    font["MATH"].table.MathConstants.SubscriptBaselineDropMin.Value = 0
    # A prime is set as a superscript, so its glyph must not be raised already.
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[0x2032] = "minute.st"


for face, (file, characters) in FACES.items():
    font = TTFont(next(Path(sys.argv[1]).rglob(file)), recalcTimestamp=False)
    if face == "math":
        suit_browsers(font)
    cutter = subset.Subsetter(subset.Options(layout_features=["kern", "liga"], hinting=False))
    cutter.populate(unicodes=subset.parse_unicodes(characters))
    cutter.subset(font)
    # The licence asks that a changed font go by another name.
    font["CFF "].cff.fontNames = [f"NLLHandout-{face}"]
    for record in font["name"].names:
        if record.nameID in (1, 3, 4, 6):
            record.string = f"NLLHandout-{face}"
    font.flavor = "woff2"
    font.save(Path(__file__).with_name(f"{face}.woff2"))
