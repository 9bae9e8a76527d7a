"""Readers, bookshelves, a news studio and its charts."""

from random import Random

import numpy as np

from lelantus.demo.footage.backdrops import ACCENTS, WOODS, Palette, countryside, facing, plant, room, tree
from lelantus.demo.footage.canvas import INK, WHITE, WIDTH, Canvas, mix, shade
from lelantus.demo.footage.figures import person, reader, shadow

PAPER = "#fbf6ec"


def table_top(canvas: Canvas, random: Random, y: float) -> None:
    wood = random.choice(WOODS)
    canvas.gradient(shade(wood, 0.1), mix(wood, WHITE, 0.12), y, y + 15)
    canvas.gradient(shade(wood, 0.3), shade(wood, 0.55), y + 15)


def bookshelves(canvas: Canvas, random: Random, palette: Palette) -> None:
    wood = mix(random.choice(WOODS), palette.wall, 0.4)
    canvas.gradient(shade(wood, 0.6), shade(wood, 0.45))
    for shelf in range(random.randint(14, 20), 105, 19):
        x = 0.0
        while x < WIDTH:
            width, height = random.uniform(2.4, 4.4), random.uniform(10, 15)
            spine = mix(random.choice((*ACCENTS, PAPER)), shade(palette.wall, 0.4), 0.3)
            canvas.box(spine, x, shelf - height, width, height)
            canvas.box(mix(spine, PAPER, 0.5), x + 0.5, shelf - height + 2, width - 1, 0.9)
            x += width + random.choice((0.3,) * 9 + (6,))
        canvas.box(wood, 0, shelf, WIDTH, 2)
    for x in range(random.randint(5, 40), WIDTH, 56):
        canvas.box(wood, x, 0, 2.5, 90)


def _book_pile(canvas: Canvas, random: Random) -> None:
    shadow(canvas, 13)
    for level, cover in enumerate(random.sample(ACCENTS, random.randint(3, 5)), 1):
        book = canvas.at(random.uniform(-1.5, 1.5), -4 * level, facing=facing(random))
        book.box(cover, -10, 0, 20, 4, 0.9)
        book.box(PAPER, -8, 0.8, 18, 2.4)


def readers(canvas: Canvas, random: Random, palette: Palette) -> None:
    stage, setting = canvas.at(random.uniform(72, 88), 0, facing=facing(random)), random.randrange(4)
    if setting == 0:
        countryside(canvas, random, palette, 48)
        tree(stage.at(-40, 76, 4), palette.foliage, False)
        stage.polygon("#f7e8cf", "-24,70 44,70 52,83 -32,83")
        reader(stage.at(0, 101, 2.6), random, "crossed")
        _book_pile(stage.at(33, 78, 0.75), random)
        return
    if setting == 1:
        room(canvas, random, palette)
    else:
        bookshelves(canvas, random, palette)
        canvas.faint(0.45).box(shade(palette.wall, 0.15), 0, 0, WIDTH, 70)
        stage.glow("#ffcf87", -4, 36, 45)
    if random.random() < 0.4:
        for x in (-24, 12):
            reader(stage.at(x, 103 + random.uniform(-2, 2), 2.6), random)
    else:
        reader(stage.at(-4, 112, 3.2), random)
    table_top(canvas, random, 68)
    _book_pile(stage.at(44, 76), random)
    plant(stage.at(-52, 75, 1.1), PAPER)


def studio(canvas: Canvas, random: Random, palette: Palette) -> None:
    wall, accent = random.choice(("#1f4aa8", "#14707f", "#8f2440", "#4a3596")), random.choice(ACCENTS)
    canvas.gradient(shade(wall, 0.45), wall)
    for x in range(4, WIDTH, 20):
        canvas.faint(0.08).box(WHITE, x, 0, 12, 70)
    side = facing(random)
    stage, screen = canvas.at(80, 0, facing=side), canvas.at(80 + 31 * side, 35, 0.42)
    stage.glow(palette.horizon, -28, 38, 42)
    stage.box(mix(wall, WHITE, 0.6), 3, 16, 56, 38, 2)
    stage.box(shade(wall, 0.3), 4, 17, 54, 36, 1.4)
    random.choice((_bars, _trend, _doughnut))(screen, random, shade(wall, 0.3))
    person(stage.at(-28, 101, 2.7), random)
    canvas.blob("#e6ebf5", "8,62 152,62 160,68 140,100 20,100 0,68")
    canvas.box(shade(wall, 0.5), 18, 70, 124, 10, 1)
    canvas.box(accent, 18, 70, 18, 10, 1)
    canvas.box(WHITE, 40, 72, random.uniform(45, 85), 2.2, 1)
    canvas.box(mix(wall, WHITE, 0.5), 40, 76.2, random.uniform(25, 55), 1.6, 0.8)


def chart(canvas: Canvas, random: Random, palette: Palette) -> None:
    canvas.gradient(palette.wall, shade(palette.wall, 0.25))
    card = random.choice((PAPER, shade(palette.wall, 0.75)))
    canvas.faint(0.2).box(INK, 19, 12, 124, 70, 3)
    canvas.box(card, 18, 10, 124, 70, 3)
    canvas.box(mix(card, "#8890a8", 0.8), 28, 15, random.uniform(30, 55), 2.6, 1.3)
    random.choice((_bars, _trend, _doughnut))(canvas.at(80, 48, 0.95), random, card)


def _rising(canvas: Canvas, random: Random, card: str) -> list[tuple[float, float]]:
    """Rules the grid and returns the points of a series."""
    for y in range(-26, 27, 13):
        canvas.box(mix(card, "#8890a8", 0.3), -55, y, 110, 0.4)
    return [(x, -2 - x / 3.4 + random.uniform(-10, 10)) for x in range(-48, 49, 16)]


def _bars(canvas: Canvas, random: Random, card: str) -> None:
    first, last = random.sample(ACCENTS, 2)
    for x, y in _rising(canvas, random, card):
        canvas.box(last if x == 48 else first, x - 5, y, 10, 26 - y, 1)


def _trend(canvas: Canvas, random: Random, card: str) -> None:
    colour, points = random.choice(ACCENTS), _rising(canvas, random, card)
    canvas.faint(0.25).polygon(colour, [*points, (48, 26), (-48, 26)])
    canvas.line(colour, points, 1.3)
    for x, y in points:
        canvas.oval(colour, x, y, 2)
        canvas.oval(card, x, y, 0.9)


def _doughnut(canvas: Canvas, random: Random, card: str) -> None:
    for index, colour in enumerate(random.sample(ACCENTS, 4)):
        angles = np.linspace(index * random.uniform(1.35, 1.75), 2 * np.pi, 60)
        canvas.at(-22, 0, 25).polygon(colour, [(0, 0), *zip(np.sin(angles), -np.cos(angles), strict=True)])
        canvas.oval(colour, 18, index * 10 - 15, 2.4)
        canvas.box(mix(card, "#8890a8", 0.6), 24, index * 10 - 16, random.uniform(14, 28), 2, 1)
    canvas.oval(card, -22, 0, 13)
