"""Asks for the first and last day to show."""

import datetime
from typing import cast

from PySide6.QtCore import QDate
from PySide6.QtWidgets import QCheckBox, QDateEdit, QDialog, QFormLayout, QWidget

from ..state.filters import ONE_DAY
from ..state.search import Search
from . import prompts
from .widgets import STRETCH, button, column, label, row

_LATEST = datetime.date.max - ONE_DAY


class Limit:
    def __init__(self, name: str, day: datetime.date | None) -> None:
        self.applies = QCheckBox(name, checked=day is not None)
        self.day = QDateEdit(calendarPopup=True, displayFormat="yyyy-MM-dd", accessibleName=name)
        day = day or datetime.date.today()
        self.day.setDate(QDate(day.year, day.month, day.day))
        self.day.dateChanged.connect(lambda: self.applies.setChecked(True))

    def chosen(self) -> datetime.date | None:
        return cast(datetime.date, self.day.date().toPython()) if self.applies.isChecked() else None


class DatesDialog(QDialog):
    def __init__(self, parent: QWidget, search: Search) -> None:
        super().__init__(parent, windowTitle="Dates")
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
        self.setLayout(column(form, self._note, buttons, gap=12, margins=prompts.MARGINS))

    def _apply(self) -> None:
        first, last = self.first.chosen(), self.last.chosen()
        if first and last and last < first:
            self._note.setText("The last day is before the first.")
            return
        self._search.narrow(after=first, before=last and min(last, _LATEST) + ONE_DAY)
        self.accept()
