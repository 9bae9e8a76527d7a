"""The topics, the scenes that show them, and the running order of each video."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from lelantus.demo.footage import indoors, maps, outdoors, tables
from lelantus.demo.footage.backdrops import DAYLIGHT, NIGHTS, Palette
from lelantus.demo.footage.canvas import Canvas


@dataclass(frozen=True)
class Topic:
    """A search task. `keywords` are queries that a person might type for it."""

    id: str
    text: str
    keywords: tuple[str, ...]


# The four topics of the gaze paper's experiment.
TOPICS = (
    Topic(
        "horses",
        "Find shots of people with one or more horses",
        ("horse", "rider", "riding", "saddle", "stable", "gallop", "pony", "jockey"),
    ),
    Topic(
        "map",
        "Find shots of a map",
        ("map", "route", "forecast", "region", "atlas", "border", "continent", "compass"),
    ),
    Topic(
        "books",
        "Find shots of people with one or more books",
        ("book", "reading", "library", "student", "novel", "author", "chapter", "pages"),
    ),
    Topic(
        "food",
        "Find shots of food and/or drinks on a table",
        ("food", "drinks", "dinner", "breakfast", "restaurant", "meal", "coffee", "lunch"),
    ),
)


@dataclass(frozen=True)
class Scene:
    """A kind of picture, drawn differently each time."""

    draw: Callable[[Canvas, Random, Palette], None]
    topic: str | None = None
    palettes: tuple[Palette, ...] = DAYLIGHT


SCENES = {
    "riders": Scene(outdoors.riders, "horses"),
    "map": Scene(maps.any_map, "map"),
    "readers": Scene(indoors.readers, "books"),
    "meal": Scene(tables.meal, "food"),
    "wild horses": Scene(outdoors.wild_horses),
    "bookshelves": Scene(indoors.bookshelves),
    "empty table": Scene(tables.empty_table),
    "city": Scene(outdoors.city, palettes=DAYLIGHT + NIGHTS * 2),
    "boats": Scene(outdoors.boats),
    "mountains": Scene(outdoors.mountains),
    "cars": Scene(outdoors.cars),
    "football": Scene(outdoors.football, palettes=DAYLIGHT + NIGHTS),
    "night sky": Scene(outdoors.night_sky, palettes=NIGHTS),
    "balloons": Scene(outdoors.balloons),
    "studio": Scene(indoors.studio),
    "chart": Scene(indoors.chart),
}

_RUNNING_ORDERS = {
    "around-the-country": (
        "balloons, riders, city, meal, mountains, map, readers, boats, "
        "night sky, riders, cars, meal, wild horses, football"
    ),
    "evening-news": (
        "studio, map, city, readers, chart, cars, meal, studio, "
        "riders, football, map, readers, boats, night sky"
    ),
    "life-on-the-farm": (
        "mountains, riders, riders, wild horses, meal, cars, map, balloons, "
        "riders, empty table, meal, readers, mountains, night sky"
    ),
    "campus-report": (
        "city, readers, readers, bookshelves, chart, football, meal, readers, "
        "studio, map, cars, readers, bookshelves, boats, city"
    ),
    "harbour-town": (
        "boats, map, city, boats, meal, meal, empty table, cars, "
        "readers, boats, riders, city, mountains, night sky"
    ),
    "kitchen-stories": (
        "city, meal, meal, empty table, cars, readers, meal, chart, boats, map, balloons, meal, studio, city"
    ),
    "mountain-journey": (
        "map, cars, mountains, mountains, riders, wild horses, night sky, map, "
        "boats, meal, mountains, riders, readers, balloons, night sky"
    ),
    "sports-roundup": (
        "studio, football, football, chart, riders, riders, cars, boats, "
        "map, football, riders, mountains, city, football, studio"
    ),
    "weather-and-travel": (
        "studio, map, map, mountains, boats, cars, city, map, "
        "balloons, meal, chart, wild horses, map, night sky"
    ),
    "business-today": (
        "studio, chart, city, chart, map, boats, cars, readers, "
        "bookshelves, empty table, meal, chart, football, city, studio"
    ),
    "arts-and-letters": (
        "city, readers, bookshelves, readers, studio, map, mountains, riders, "
        "balloons, readers, empty table, boats, chart, night sky"
    ),
    "summer-festival": (
        "balloons, map, cars, riders, riders, wild horses, football, meal, "
        "boats, readers, mountains, balloons, city, riders, night sky"
    ),
}
VIDEOS = {name: order.split(", ") for name, order in _RUNNING_ORDERS.items()}
"""Each video's scenes. The first video alone holds every topic."""
