"""Keeps the keys with the menus while the user is in them."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent

_COMMANDING = Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier


class MenuKeys(QObject):
    """A filter for menus and their bar. Qt would let Right, Space or S act on the list behind."""

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        is_offer = event.type() == QEvent.Type.ShortcutOverride
        if is_offer and isinstance(event, QKeyEvent) and not event.modifiers() & _COMMANDING:
            event.accept()
            return True
        return False
