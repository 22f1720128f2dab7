"""Words for people, in their own language where they have added a gettext catalogue."""

import gettext

from painscope.core.system.home import home

_CATALOGUE = gettext.translation("painscope", home() / "locale", fallback=True)


def tr(text: str) -> str:
    return _CATALOGUE.gettext(text)


def counted(number: int, one: str, many: str) -> str:
    return f"{number:,} {_CATALOGUE.ngettext(one, many, number)}"
