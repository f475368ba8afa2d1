"""Colours and icons, light and dark. Chrome is neutral: colour always stands for a view."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from itertools import cycle
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication

_RESOURCES = files("whyalike.resources")


@dataclass(frozen=True)
class Colours:
    canvas: str
    chrome: str
    field: str
    well: str
    line: str
    selection: str
    faint: str
    dim: str
    text: str
    accents: tuple[str, ...]


LIGHT = Colours(
    canvas="#ffffff",
    chrome="#f4f4f6",
    field="#ffffff",
    well="#e7e8ec",
    line="#d9dae0",
    selection="#b9c6de",
    faint="#a5a8b0",
    dim="#63666f",
    text="#1c1d21",
    accents=(
        "#2f74e8",
        "#de3f7b",
        "#c98500",
        "#0c9c82",
        "#8a56e2",
        "#e2602c",
        "#1f9bc4",
        "#6d9419",
    ),
)
DARK = Colours(
    canvas="#17181b",
    chrome="#202125",
    field="#2a2c31",
    well="#32343a",
    line="#3a3c43",
    selection="#4a5876",
    faint="#666a73",
    dim="#a0a3ac",
    text="#ececef",
    accents=(
        "#5b9bff",
        "#f56a9b",
        "#f0b13c",
        "#35c4a8",
        "#ab86f5",
        "#f58a5c",
        "#54c3e8",
        "#a3c94f",
    ),
)

_current = LIGHT


def colours() -> Colours:
    return _current


def accent(view: str, views: Iterable[str]) -> QColor:
    """A view's colour follows from its place among the library's `views`. Fused is neutral."""
    return QColor(dict(zip(views, cycle(_current.accents))).get(view, _current.text))


def apply(choice: str) -> None:
    """Give the application the "light" or the "dark" theme, or that of the "system"."""
    global _current
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    system_is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    wanted = DARK if choice == "dark" or (choice == "system" and system_is_dark) else LIGHT
    if wanted is _current and app.styleSheet():
        return
    _current = wanted
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(_palette(wanted))
    sheet = Template((_RESOURCES / "window.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.safe_substitute(asdict(wanted)))


def _palette(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.field), QColor(colours.canvas))
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.HighlightedText)),
        (colours.field, (role.Base,)),
        (colours.chrome, (role.AlternateBase,)),
        (colours.selection, (role.Highlight,)),
        (colours.dim, (role.PlaceholderText, role.Accent)),
    ):
        for one in roles:
            palette.setColor(one, QColor(colour))
    for one in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, one, QColor(colours.faint))
    return palette


@cache
def glyph(name: str, colour: str = "") -> QSvgRenderer:
    drawing = (_RESOURCES / "icons" / f"{name}.svg").read_bytes()
    return QSvgRenderer(drawing.replace(b"currentColor", colour.encode()))


def icon(name: str, sides: Iterable[int] = (18, 27, 36, 54)) -> QIcon:
    made = QIcon()
    for side in sides:
        for mode, colour in (
            (QIcon.Mode.Normal, _current.text),
            (QIcon.Mode.Disabled, _current.faint),
        ):
            pixmap = QPixmap(side, side)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                glyph(name, colour).render(painter)
            made.addPixmap(pixmap, mode)
    return made
