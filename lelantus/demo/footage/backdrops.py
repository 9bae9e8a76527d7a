"""Palettes, and the skies, land and rooms that scenes stand in."""

from dataclasses import dataclass
from random import Random

import numpy as np

from lelantus.demo.footage.canvas import HEIGHT, WHITE, WIDTH, Canvas, mix, shade

ACCENTS = ("#e4572e", "#f3b13c", "#2a9d8f", "#3d7dd8", "#d9486e", "#7b5cc4", "#f08a4b")
WOODS = ("#b9784a", "#8c5638", "#d9a468", "#a3623f")


@dataclass(frozen=True)
class Palette:
    """A time of day or a season, and a wall for the scenes indoors."""

    sky: str
    horizon: str
    sun: str
    far: str
    ground: str
    foliage: str
    water: str
    wall: str


DAYLIGHT = (
    Palette("#3f9fe0", "#d5f0f7", "#fffbe0", "#7fb2c9", "#86bf5a", "#2f7d55", "#1f84b8", "#bfe0dc"),
    Palette("#8f9fe0", "#ffdcc2", "#fff6e0", "#b3a0cc", "#8fb57e", "#44706b", "#6683c2", "#f4cdbd"),
    Palette("#f2a65a", "#ffefbd", "#fffdf0", "#dba070", "#d4a441", "#8a5a2b", "#3c8f99", "#f2c66d"),
    Palette("#5b4a9e", "#ffab73", "#fff0c2", "#b8688c", "#b5775e", "#542f56", "#54428c", "#6f5c9c"),
    Palette("#45b5b5", "#f1f7d4", "#fffff0", "#86bfa8", "#5aa86b", "#1f6656", "#12858f", "#3f8580"),
    Palette("#7aa5cf", "#eef3f8", "#ffffff", "#9db2d1", "#e6eef7", "#3c6273", "#4a7aa6", "#dfe5f0"),
    Palette("#e8697d", "#ffdba8", "#fff8e3", "#cf8794", "#dd9c62", "#80405a", "#a1527d", "#d9796a"),
    Palette("#6db3d1", "#fdebcf", "#fffaeb", "#a8a9b8", "#bdb254", "#c75f2e", "#357a94", "#42618f"),
)
NIGHTS = (
    Palette("#0b1238", "#39519c", "#f4f1dc", "#27356f", "#1b2552", "#0d1433", "#141d4a", "#232d5c"),
    Palette("#1a0f3a", "#94488c", "#ffeccf", "#4b2c70", "#2d1c52", "#170f30", "#281a52", "#3a2659"),
    Palette("#04202e", "#1f8a87", "#eafff2", "#145261", "#0c3545", "#051c29", "#082f42", "#12404d"),
)


def facing(random: Random) -> int:
    return random.choice((-1, 1))


def sky(canvas: Canvas, random: Random, palette: Palette, horizon: float) -> float:
    """Returns the x of the sun or moon."""
    canvas.gradient(palette.sky, palette.horizon, 0, horizon)
    canvas.gradient(palette.horizon, palette.horizon, horizon)
    x, y = random.uniform(25, 135), random.uniform(15, max(16, horizon - 24))
    canvas.glow(palette.sun, x, y, 30)
    if palette in NIGHTS:
        for _ in range(90):
            star = mix(palette.horizon, WHITE, random.uniform(0.4, 1))
            canvas.oval(
                star, random.uniform(0, WIDTH), random.uniform(0, horizon), random.uniform(0.12, 0.36)
            )
    canvas.faint(0.2).oval(palette.sun, x, y, 9)
    canvas.oval(palette.sun, x, y, 6)
    for left in random.sample(range(10, 160, 35), 0 if palette in NIGHTS else 3):
        place = canvas.at(left, random.uniform(12, horizon * 0.55), random.uniform(0.6, 1.2), facing(random))
        cloud(place, mix(palette.horizon, WHITE, 0.55))
    return x


def cloud(canvas: Canvas, colour: str) -> None:
    canvas.box(colour, -12, -4, 25, 4, 2)
    for x, radius in ((-6, 3.4), (-0.5, 5), (5.5, 3.2)):
        canvas.oval(colour, x, -radius - 0.4, radius)


def hill(canvas: Canvas, random: Random, colour: str, y: float, swell: float) -> None:
    xs = np.linspace(0, WIDTH, 81)
    waves = np.sum([np.sin(xs / length + random.uniform(0, 7)) * length / 40 for length in (27, 13)], axis=0)
    canvas.polygon(colour, [*zip(xs, y + swell * waves, strict=True), (WIDTH, HEIGHT), (0, HEIGHT)])


def tree(canvas: Canvas, colour: str, conifer: bool) -> None:
    canvas.box(shade(colour, 0.45), -0.6, -8, 1.2, 8)
    if conifer:
        for tier in range(3):
            boughs = canvas.at(0, -2.5 - tier * 4.2, 1 - tier * 0.2)
            boughs.polygon(colour, "-5.5,0 0,-9 5.5,0")
            boughs.polygon(shade(colour), "0,0 0,-9 5.5,0")
        return
    for x, y, radius in ((-3.6, -8.8, 3.1), (3.6, -8.8, 3.2), (0, -8.4, 3), (2.4, -12.6, 3.3)):
        canvas.oval(shade(colour, 0.15), x, y, radius)
    for x, y, radius in ((-3.8, -10, 2.8), (0.6, -11.4, 3.2), (-1.2, -13.8, 3.3)):
        canvas.oval(colour, x, y, radius)
    canvas.line(shade(colour, 0.45), "-1.8,-8.4 0,-5.6 0,-4.8 2,-7.6", 0.5)


def countryside(canvas: Canvas, random: Random, palette: Palette, horizon: float) -> None:
    sky(canvas, random, palette, horizon)
    hill(canvas, random, mix(palette.far, palette.horizon, 0.4), horizon - 8, 8)
    hill(canvas, random, mix(palette.far, palette.ground, 0.4), horizon - 1, 5)
    hill(canvas, random, palette.ground, horizon + 6, 2)
    conifer = random.random() < 0.4
    for x in random.sample(range(4, 160, 9), 6):
        place = canvas.at(x, horizon + 9, random.uniform(0.6, 1.3))
        tree(place, mix(palette.foliage, palette.far, 0.25), conifer)
    hill(canvas, random, mix(palette.ground, palette.foliage, 0.15), horizon + 17, 3)
    for _ in range(22):
        tuft = canvas.at(random.uniform(0, WIDTH), random.uniform(horizon + 20, HEIGHT))
        tuft.polygon(
            mix(palette.ground, palette.foliage, 0.45), "-1,0 -1.4,-1.6 -.3,-.5 0,-2.3 .4,-.5 1.4,-1.5 1,0"
        )


def fence(canvas: Canvas, colour: str, y: float) -> None:
    for x in range(3, WIDTH, 13):
        canvas.box(colour, x, y - 9, 1.2, 9, 0.4)
    for height in (7.5, 4):
        canvas.box(colour, 0, y - height, WIDTH, 0.9)


def water(canvas: Canvas, random: Random, palette: Palette, y: float, sun_x: float) -> None:
    canvas.gradient(mix(palette.water, palette.horizon, 0.5), palette.water, y)
    for depth in np.arange(y + 1, HEIGHT, 2.2):
        half = random.uniform(1, 4) + (depth - y) / 5
        canvas.faint(0.4).box(palette.sun, sun_x - half + random.uniform(-2, 2), depth, 2 * half, 0.6, 0.3)
        canvas.faint(0.2).box(WHITE, random.uniform(0, WIDTH), depth, random.uniform(5, 16), 0.5, 0.25)


def room(canvas: Canvas, random: Random, palette: Palette) -> None:
    """A wall with a window on one side, and a picture and a lamp on the other."""
    canvas.gradient(mix(palette.wall, WHITE, 0.15), shade(palette.wall, 0.12))
    wall = canvas.at(80 + random.uniform(-6, 6), 0, facing=facing(random))
    wall.box("#fbf6ec", 23.5, 10.5, 37, 37, 1)
    for step in range(17):
        wall.box(mix(palette.sky, palette.horizon, step / 14 if step < 14 else 1), 25, 12 + 2 * step, 34, 2)
    wall.oval(palette.sun, 50, 21, 3.2)
    wall.polygon(palette.far, "25,46 25,39 34,32 44,40 51,35 59,41 59,46")
    wall.line("#fbf6ec", "42,12 42,46", 1)
    wall.line("#fbf6ec", "25,29 59,29", 1)
    accent = random.choice(ACCENTS)
    wall.blob(accent, "54,8 54,8 66,8 66,8 66,53 66,53 59,53 59,53 62,38 55,24")
    wall.line(shade(palette.wall, 0.6), "20,8 68,8", 0.8)
    wall.box(shade(palette.wall, 0.5), -60, 17, 18, 22, 0.5)
    wall.box("#fbf6ec", -59, 18, 16, 20)
    wall.oval(random.choice(ACCENTS), -53, 25, 3.5)
    wall.polygon(palette.foliage, "-57,36 -49,26 -45,36")
    wall.glow("#ffe2a8", -24, 19, 22)
    wall.line(shade(palette.wall, 0.6), "-24,0 -24,11", 0.4)
    wall.oval("#fff4cf", -24, 17, 2)
    wall.blob(accent, "-31,17 -31,17 -29,10 -19,10 -17,17 -17,17")


def plant(canvas: Canvas, pot: str) -> None:
    for index, degrees in enumerate((-50, 48, -24, 22, 0)):
        leaf = canvas.at(0, -6, degrees=degrees)
        leaf.blob(("#2f7d55", "#4a9e68")[index // 2 % 2], "0,0 0,0 -3.2,-9 0,-15 0,-15 3.2,-9")
    canvas.polygon(pot, "-4,-7 4,-7 3,0 -3,0")
    canvas.box(shade(pot), -4.5, -7.6, 9, 1.8, 0.5)
