"""Light and dark looks."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication, QWidget

APPEARANCES = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


@dataclass(frozen=True)
class _Colours:
    window: str
    base: str
    text: str
    muted: str
    line: str
    selection: str
    accent: str
    notice: str
    error: str
    link: str


_LIGHT = _Colours(
    "#f3f4f6",
    "#ffffff",
    "#1b1f24",
    "#5f6874",
    "#d8dce2",
    "#dbe7fb",
    "#2563c9",
    "#e8f0fd",
    "#fde7e4",
    "#1d55b0",
)
_DARK = _Colours(
    "#23262c",
    "#191b20",
    "#e6e8ec",
    "#9aa3b0",
    "#3a3f48",
    "#2b3f60",
    "#3b74d6",
    "#25344d",
    "#542a28",
    "#8ab4f8",
)

_STYLE = """
QToolBar {{ border: 0; spacing: 4px; padding: 2px 6px; background: {window}; }}
QToolBar#main {{ border-bottom: 1px solid {line}; }}
QToolBar::separator {{ background: {line}; width: 1px; margin: 5px 6px; }}
QToolButton, QPushButton {{ border: 1px solid transparent; border-radius: 5px; padding: 3px 5px; }}
QPushButton {{ padding: 4px 14px; }}
QPushButton, QToolBar#labels QToolButton {{ border-color: {line}; background: {base}; }}
QToolBar#labels QToolButton {{ padding: 2px 0 2px 4px; }}
#ruled {{ border: 0; border-bottom: 1px solid {line}; }}
QPushButton#link {{ border: 0; background: none; color: {link}; padding: 0 4px; }}
QPushButton#link:hover, QPushButton#link:focus {{ text-decoration: underline; }}
QLineEdit {{ border: 1px solid {line}; border-radius: 5px; padding: 3px 4px; background: {base}; }}
QLineEdit:focus {{ border-color: {accent}; }}
QComboBox QLineEdit, QAbstractSpinBox QLineEdit {{ border: 0; padding: 0; }}
QLabel#warning {{ background: {error}; border-radius: 5px; padding: 5px; }}
QToolBar#labels QToolButton#qt_toolbar_ext_button {{ padding: 0; background: {muted}; }}
QToolBar#labels QToolButton[toolButtonStyle="0"] {{ border: 0; background: none; padding: 2px 0; }}
QToolButton:hover, QPushButton:hover, QToolBar#labels QToolButton:hover {{
    background: {selection};
}}
QToolButton:checked, QPushButton:focus {{ background: {selection}; border-color: {accent}; }}
QPushButton:default:enabled {{ background: {accent}; border-color: {accent}; color: white; }}
/* Fusion's own outline of an empty box is lost on a dark ground. */
QCheckBox::indicator:unchecked, QListWidget::indicator:unchecked,
QRadioButton::indicator:unchecked {{
    border: 1px solid {muted}; border-radius: 2px; width: 12px; height: 12px;
}}
QRadioButton::indicator:unchecked {{ border-radius: 7px; }}
QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
QTableView, QPlainTextEdit {{ border: 0; }}
QDialog QTableView, QDialog QPlainTextEdit, QListWidget {{ border: 1px solid {line}; }}
QHeaderView {{ background: {base}; }}
QHeaderView::section {{
    background: {base}; color: {muted}; border: 0; border-bottom: 1px solid {line};
    padding: 3px 4px;
}}
QCheckBox::indicator:unchecked {{ border: 1px solid {muted}; background: {base}; }}
QSplitter::handle {{ background: {line}; }}
QTabWidget::pane {{ border: 0; border-top: 1px solid {line}; }}
QTabBar::tab {{ padding: 6px 12px; color: {muted}; border-bottom: 2px solid transparent; }}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QScrollBar {{ background: {base}; }}
QScrollBar:vertical {{ width: 12px; }}
QScrollBar:horizontal {{ height: 12px; }}
QScrollBar::handle {{ background: {line}; border-radius: 4px; margin: 2px; }}
QScrollBar::handle:vertical {{ min-height: 28px; }}
QScrollBar::handle:horizontal {{ min-width: 28px; }}
QScrollBar::handle:hover {{ background: {muted}; }}
QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
QAbstractScrollArea::corner {{ background: {base}; border: 0; }}
QProgressBar {{ border: 0; border-radius: 3px; background: {line}; max-height: 6px; }}
QProgressBar::chunk {{ border-radius: 3px; background: {accent}; }}
QStatusBar {{ border-top: 1px solid {line}; color: {muted}; }}
QStatusBar::item {{ border: 0; }}
QLabel[muted="true"] {{ color: {muted}; }}
#paper {{ background: {base}; }}
#sidebar {{ border: 0; border-right: 1px solid {line}; }}
#sidebar QTableView {{ background: {window}; outline: 0; }}
#strip {{ background: {notice}; border-bottom: 1px solid {line}; }}
#strip[error="true"] {{ background: {error}; }}
"""


def apply(appearance: str, window: QWidget) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance != "light" and system_is_dark)
    colours = _DARK if dark else _LIGHT
    if (style := _STYLE.format(**vars(colours))) != window.styleSheet():
        QApplication.setPalette(_palette(colours))
        # The application's own sheet would be applied anew each time a widget is put in another.
        window.setStyleSheet(style)


def wash(colour: str, opacity: float) -> QColor:
    """Translucent, so that text on it stays readable on light and dark alike."""
    washed = QColor(colour)
    washed.setAlphaF(opacity)
    return washed


def muted() -> QColor:
    return QApplication.palette().color(QPalette.ColorRole.PlaceholderText)


def _palette(colours: _Colours) -> QPalette:
    palette, role = QPalette(QColor(colours.window), QColor(colours.window)), QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    for roles, colour in (
        (texts, colours.text),
        ((role.Base, role.Button, role.ToolTipBase), colours.base),
        ((role.PlaceholderText,), colours.muted),
        ((role.Mid,), colours.line),
        ((role.Highlight,), colours.selection),
        ((role.Accent, role.Link), colours.accent),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, one, wash(colours.muted, 0.7))
    return palette
