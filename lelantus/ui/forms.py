"""A form for the plain fields of a pydantic model, labelled by their descriptions."""

from collections.abc import Sequence
from typing import Any, Generic, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ValidationError
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QFormLayout, QLineEdit, QWidget

from lelantus.errors import UserError
from lelantus.ui.widgets import label

Model = TypeVar("Model", bound=BaseModel)


class ModelForm(QWidget, Generic[Model]):
    """Shows `fields`, or all of them. The others keep the values that they came with."""

    changed = Signal()

    def __init__(self, value: Model, fields: Sequence[str] = ()) -> None:
        super().__init__()
        self.editors: dict[str, QCheckBox | QComboBox | QLineEdit] = {}
        self._titles: dict[str, str] = {}
        self._problem = label(look="bad", wrap=True)
        form = QFormLayout(self)
        form.setContentsMargins(0, 0, 0, 0)
        form.setSpacing(10)
        for name in fields or type(value).model_fields:
            field = type(value).model_fields[name]
            title = self._titles[name] = (
                field.title or field.description or name.replace("_", " ").capitalize()
            )
            editor = self.editors[name] = self._editor(field.annotation, title)
            editor.setAccessibleName(title)
            if isinstance(editor, QCheckBox):
                form.addRow(editor)
            else:
                form.addRow(label(title, wrap=len(title) > 40), editor)
        form.addRow(self._problem)
        self.set_value(value)

    def set_value(self, value: Model) -> None:
        self._value = value
        for name, editor in self.editors.items():
            content = getattr(value, name)
            if isinstance(editor, QCheckBox):
                editor.setChecked(content)
            elif isinstance(editor, QComboBox):
                editor.setCurrentIndex(max(0, editor.findData(content)))
            else:
                editor.setText(
                    "" if content is None else f"{content:.10g}" if type(content) is float else str(content)
                )
        self._problem.hide()

    def value(self) -> Model:
        """Raises UserError, naming the field, if what is typed is not valid."""
        content = self._value.model_dump() | {name: self._content(name) for name in self.editors}
        try:
            return type(self._value).model_validate(content)
        except ValidationError as error:
            first = error.errors()[0]
            title = self._titles.get(str(first["loc"][0])) if first["loc"] else None
            raise UserError(f"{title}: {first['msg']}" if title else first["msg"]) from error

    def _editor(self, annotation: Any, title: str) -> QCheckBox | QComboBox | QLineEdit:
        if annotation is bool:
            box = QCheckBox(title)
            box.clicked.connect(self._edited)
            return box
        literal = next(
            (each for each in (annotation, *get_args(annotation)) if get_origin(each) is Literal), None
        )
        if literal:
            choice = QComboBox()
            for option in ([] if literal is annotation else [None]) + list(get_args(literal)):
                choice.addItem("automatic" if option is None else str(option), option)
            choice.activated.connect(self._edited)
            return choice
        line = QLineEdit()
        line.setProperty("is_text", str in (annotation, *get_args(annotation)))
        line.textEdited.connect(self._edited)
        return line

    def _content(self, name: str) -> object:
        editor = self.editors[name]
        if isinstance(editor, QCheckBox):
            return editor.isChecked()
        if isinstance(editor, QComboBox):
            return editor.currentData()
        text = editor.text().strip()
        return (text if editor.property("is_text") else text.replace(",", ".")) or None

    def _edited(self) -> None:
        try:
            self.value()
            self._problem.hide()
        except UserError as error:
            self._problem.setText(str(error))
            self._problem.show()
        self.changed.emit()
