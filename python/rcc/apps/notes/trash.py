"""Recognizes the trash by name. To a script it is a folder like any other, named in the user's language."""

import plistlib
from functools import cache
from pathlib import Path

from rcc.text import exact_key

TRANSLATIONS = Path("/System/Library/PrivateFrameworks/NotesShared.framework/Resources/Localizable.loctable")

_ENGLISH = "Recently Deleted"
# In case a release moves that file. These are the names that other Notes clients look for.
_KNOWN = """
    Zuletzt gelöscht, Suppressions récentes, Supprimés récemment, Récemment supprimées, Récemment supprimés,
    Eliminados recientemente, Eliminado recientemente, Eliminati di recente, Recent verwijderd,
    Apagados recentemente, Apagadas recentemente, Eliminades fa poc, Senast raderade, Senest slettet,
    Nylig slettet, Äskettäin poistetut, Ostatnio usunięte, Nedávno smazané, Nedávno vymazané, Nemrég töröltek,
    Șterse recent, Son Silinenler, Πρόσφατα διαγραμμένα, Недавно удалённые, Недавно удаленные,
    Нещодавно видалені, เพิ่งลบ, Đã xóa gần đây, 最近削除した項目, 最近删除, 最近刪除, 최근 삭제된 항목"""


def is_trash_name(name: str) -> bool:
    return exact_key(name) in _names(TRANSLATIONS)


@cache
def _names(translations: Path) -> frozenset[str]:
    """Return the trash's name in every language, since Notes may be set to a different one from the Mac."""
    try:
        languages = plistlib.loads(translations.read_bytes()).values()
    except (OSError, ValueError):
        languages = ()
    own = (strings.get(_ENGLISH) for strings in languages if isinstance(strings, dict))
    return frozenset(
        exact_key(name) for name in (_ENGLISH, *_KNOWN.split(","), *own) if isinstance(name, str)
    )
