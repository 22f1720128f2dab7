"""The look of the window and of the PDFs: every colour, by the name of its use, and the sizes of type."""

from painscope.core.overlay import BLACK, GREEN, GREY, LEFT, ORANGE, RED, RIGHT, Colour

Theme = dict[str, str]
"""By tone. Each standing is a tone too."""


def _hex(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


_TONES = {
    "page": ("#F6F7F9", "#121317"),
    "surface": ("#FFFFFF", "#1A1C21"),
    "raised": ("#EEF0F3", "#272A32"),
    "selected": ("#EBEEFD", "#262C4A"),
    "divider": ("#E1E4E9", "#2C2F37"),
    "border": ("#C9CED6", "#434854"),
    "text": ("#16181D", "#EEF0F3"),
    "muted": ("#5B6270", _hex(GREY)),
    "accent": ("#3350D6", "#93A5FF"),
    "faint_accent": ("#C2CAF3", "#46508A"),
    "on_accent": ("#FFFFFF", _hex(BLACK)),
    "catch": ("#C42B2B", _hex(RED)),
    "watch": ("#935A00", _hex(ORANGE)),
    "watch_fill": (_hex(ORANGE), _hex(ORANGE)),
    "not_judged": ("#5B6270", _hex(GREY)),
    "no_signs": ("#14753F", _hex(GREEN)),
    "left": ("#0B8FC4", _hex(LEFT)),
    "right": ("#D646AE", _hex(RIGHT)),
    "canvas": (_hex(BLACK), _hex(BLACK)),
}
LIGHT: Theme = {tone: light for tone, (light, _) in _TONES.items()}
DARK: Theme = {tone: dark for tone, (_, dark) in _TONES.items()}

REGULAR, MEDIUM, SEMIBOLD = 400, 500, 600
TYPE = {
    "display": (32, SEMIBOLD),
    "title": (24, SEMIBOLD),
    "heading": (15, SEMIBOLD),
    "lead": (15, REGULAR),
    "strong": (13, SEMIBOLD),
    "control": (13, MEDIUM),
    "body": (13, REGULAR),
    "caption": (12, REGULAR),
    "tag": (11, MEDIUM),
    "small": (11, REGULAR),
}
"""By style: pixels and weight."""
CONTROL_RADIUS, CARD_RADIUS = 6, 10
