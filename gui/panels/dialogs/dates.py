"""Asks for the first and last day to show."""

import datetime
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QFormLayout, QWidget

from ...state.search import Search
from ...state.wording import ONE_DAY
from ..widgets import STRETCH, button, label, row
from .prompts import Dialog

_LATEST = datetime.date.max - ONE_DAY


class Limit:
    def __init__(self, name: str, day: datetime.date | None) -> None:
        self.applies = QCheckBox(name)
        self.applies.setChecked(day is not None)
        self.day = QDateEdit()
        self.day.setAccessibleName(name)
        self.day.setCalendarPopup(True)
        self.day.setDisplayFormat("yyyy-MM-dd")
        day = day or datetime.date.today()
        self.day.setDate(QDate(day.year, day.month, day.day))
        self.day.dateChanged.connect(lambda: self.applies.setChecked(True))

    def chosen(self) -> datetime.date | None:
        return cast(datetime.date, self.day.date().toPython()) if self.applies.isChecked() else None


class DatesDialog(Dialog):
    def __init__(self, parent: QWidget, search: Search) -> None:
        super().__init__(parent, "Dates")
        self._search = search
        before = search.filter.before
        self.first = Limit("From", search.filter.after)
        self.last = Limit("Until", before and before - ONE_DAY)
        form = QFormLayout()
        for limit in (self.first, self.last):
            form.addRow(limit.applies, limit.day)
        self._note = label("A picture with no capture date goes by its file’s date.", "dim")
        self.apply = button("Show these dates", self._apply, "primary")
        self.apply.setDefault(True)
        buttons = row(STRETCH, button("Cancel", self.reject), self.apply)
        self.arrange(form, self._note, buttons)

    def _apply(self) -> None:
        first, last = self.first.chosen(), self.last.chosen()
        if first and last and last < first:
            self._note.setText("The last day is before the first.")
            return
        self._search.narrow(after=first, before=last and min(last, _LATEST) + ONE_DAY)
        self.accept()
