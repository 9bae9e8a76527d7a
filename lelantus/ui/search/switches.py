"""The features of free search: which are on at first, and the menu that changes them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QWidget

from lelantus.session.task import GROUPS, PRESET_TITLES, Features
from lelantus.ui.application import preferences
from lelantus.ui.search.menus import add_item, new_menu

AT_FIRST = ("image_search", "feedback", "filters", "best_of")
FOR_STUDIES = {"text_search", "automatic", "gaze_evidence", "show_gaze", "resize_tiles"}
REMEMBERED = [
    name for group in ("Asking", "Narrowing", "Browsing") for name in GROUPS[group] if name not in FOR_STUDIES
]
"""Ranking and gaze assistance cannot be seen at a glance, so each window begins with their defaults."""
SETTING = "free-search-features"


def usual_features() -> Features:
    return Features.model_validate(dict.fromkeys(AT_FIRST, True))


def remembered_features() -> Features:
    if not preferences().contains(SETTING):
        return usual_features()
    switched_on = str(preferences().value(SETTING)).split()
    return Features.model_validate({name: name in switched_on for name in REMEMBERED})


def remember_features(features: Features) -> None:
    preferences().setValue(SETTING, " ".join(name for name in REMEMBERED if getattr(features, name)))


def features_menu(parent: QWidget, features: Features, choose: Callable[[Features], object]) -> QMenu:
    menu = new_menu(parent)
    for group, names in GROUPS.items():
        submenu = menu.addMenu("Gaze assistance" if group == "Gaze" else group)
        for name in (name for name in names if name not in FOR_STUDIES):
            switched = features.model_copy(update={name: not getattr(features, name)})
            title = Features.model_fields[name].description or name
            add_item(submenu, title, partial(choose, switched), getattr(features, name))
    menu.addSeparator()
    presets = menu.addMenu("Presets")
    add_item(presets, "Free search’s defaults", partial(choose, usual_features()))
    for preset, title in PRESET_TITLES.items():
        add_item(presets, title, partial(choose, Features.model_validate({"preset": preset})))
    return menu
