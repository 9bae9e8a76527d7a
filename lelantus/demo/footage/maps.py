"""Maps of the world, of invented coasts and their weather, and of streets."""

from random import Random

import cv2
import numpy as np

from lelantus.demo.footage.backdrops import ACCENTS, Palette, cloud
from lelantus.demo.footage.canvas import HEIGHT, INK, WHITE, WIDTH, Canvas, mix, ring, rows, shade

# Longitude and latitude, roughly.
_CONTINENTS = (
    "-166,68 -140,71 -96,70 -94,58 -80,52 -77,63 -56,53 -72,42 -81,31 -80,24 -85,31 -98,28 -95,18 -87,21 "
    "-78,7 -92,14 -106,20 -124,38 -126,50 -144,61 -164,56",
    "-78,11 -62,11 -50,0 -33,-6 -41,-23 -57,-37 -66,-48 -66,-56 -76,-50 -70,-19 -82,-5",
    "-58,77 -30,83 -18,74 -44,58",
    "-8,36 10,37 18,30 32,32 43,11 52,12 39,-5 40,-16 28,-35 18,-35 12,-16 9,4 -9,4 -19,16",
    "-10,37 -9,44 -1,44 -4,49 9,55 22,55 20,63 14,56 4,60 20,71 44,67 100,78 140,72 180,68 158,52 156,62 "
    "137,55 140,47 120,38 122,27 106,20 109,10 101,8 92,23 81,17 78,6 70,23 52,28 60,22 44,12 34,31 36,37 "
    "23,37 14,45 16,38 7,45 0,37",
    "113,-22 132,-11 138,-17 143,-10 155,-28 147,-40 132,-31 114,-35",
    "-6,50 2,51 -3,60 -7,57",
    "96,5 106,-7 118,-9 104,-2",
    "109,0 118,7 117,-4",
    "130,31 141,35 143,45 138,37",
    "44,-17 50,-12 47,-26 43,-24",
)
# Sea, lowland and highland.
_INKS = (
    ("#5fb4dd", "#b5d98a", "#e8d59a"),
    ("#e9d7ac", "#c9a66b", "#96703f"),
    ("#1c4587", "#4ea564", "#b7d16f"),
    ("#a9dbd9", "#fbf1d5", "#e8b074"),
    ("#14284d", "#3d8fb0", "#8fd6d1"),
)


def any_map(canvas: Canvas, random: Random, palette: Palette) -> None:
    random.choice((_world, _voyage, _weather, _streets))(canvas, random)


def _sea(canvas: Canvas, random: Random) -> tuple[str, str, str]:
    sea, lowland, highland = random.choice(_INKS)
    canvas.gradient(sea, shade(sea, 0.12))
    for step in range(5, WIDTH, 15):
        canvas.faint(0.25).box("#8fa8c2", step, 0, 0.25, HEIGHT)
        canvas.faint(0.25).box("#8fa8c2", 0, step, WIDTH, 0.25)
    return sea, lowland, highland


def _pin(canvas: Canvas, colour: str) -> None:
    canvas.faint(0.3).oval(INK, 0, 0, 2, 0.7)
    canvas.limb(colour, "0,-.3,.2 0,-5.4,2.8")
    canvas.oval(WHITE, 0, -5.4, 1.1)


def _journey(canvas: Canvas, start: np.ndarray, end: np.ndarray) -> None:
    for share in np.linspace(0, 1, max(4, int(np.hypot(*(end - start)) / 2.4))):
        x, y = start + (end - start) * share
        canvas.oval(ACCENTS[0], x, y - 40 * share * (1 - share), 0.55)
    for x, y in (start, end):
        _pin(canvas.at(x, y), ACCENTS[0])


def _compass(canvas: Canvas) -> None:
    canvas.faint(0.7).oval(WHITE, 0, 0, 6)
    for degrees in range(0, 360, 90):
        point = canvas.at(0, 0, degrees=degrees)
        point.polygon(INK if degrees else ACCENTS[0], "0,0 0,-8.5 1.6,-1.6")
        point.polygon("#8890a8", "0,0 0,-8.5 -1.6,-1.6")


def _world(canvas: Canvas, random: Random) -> None:
    _, lowland, _ = _sea(canvas, random)
    political = random.random() < 0.5
    scale, centre = np.array([0.42, -0.5]) * random.uniform(0.95, 1.1), np.array([77, 52])
    for index, outline in enumerate(_CONTINENTS):
        coast = rows(outline).repeat(2, axis=0) * scale + centre
        canvas.at(0.5, 0.8).faint(0.25).blob(INK, coast)
        canvas.blob(mix(lowland, ACCENTS[index % len(ACCENTS)], 0.45 * political), coast)
    start, end = random.choice(("-100,40", "-55,-12")), random.choice(("20,5", "100,45", "134,-24"))
    _journey(canvas, *rows(f"{start} {end}") * scale + centre)
    _compass(canvas.at(26, 66))


def _islands(canvas: Canvas, random: Random) -> np.ndarray:
    """Draws the contours of smooth noise, and returns points on land from west to east."""
    sea, lowland, highland = _sea(canvas, random)
    noise, size = np.random.default_rng(random.getrandbits(32)), (WIDTH * 2, HEIGHT * 2)
    height = 2.2 * np.outer(np.hanning(size[1]), np.hanning(size[0])) ** 0.5
    for cells, weight in ((5, 1.5), (11, 0.7), (25, 0.25)):
        height += weight * cv2.resize(noise.random((cells, cells * 2)), size, interpolation=cv2.INTER_CUBIC)
    colours = (mix(sea, WHITE, 0.2), shade(lowland, 0.3), lowland, mix(lowland, highland, 0.5), highland)
    levels = np.quantile(height[::4, ::4], (0.5, 0.6, 0.615, 0.8, 0.92))
    for colour, level in zip(colours, levels, strict=True):
        contours, _ = cv2.findContours(
            (height > level).astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE
        )
        for contour in contours:
            canvas.blob(colour, contour[::4, 0] / 2)
    return np.argwhere(levels[2] < height.T) / 2


def _voyage(canvas: Canvas, random: Random) -> None:
    land = _islands(canvas, random)
    _journey(canvas, land[len(land) // 8], land[-len(land) // 8])
    _compass(canvas.at(random.choice((24, 136)), 68))


def _weather(canvas: Canvas, random: Random) -> None:
    land = _islands(canvas, random)
    for index, (x, _) in enumerate(land[len(land) // 8 :: len(land) // 4]):
        symbol = canvas.at(x, (34, 56)[index % 2] + random.uniform(-5, 5))
        if random.random() < 0.6:
            symbol.oval("#ffc531", 0, -2, 3.2)
            for ray_x, ray_y in ring(8, 1):
                symbol.at(0, -2).line("#ffc531", np.outer((4.4, 5.8), (ray_x, ray_y)), 0.7)
        else:
            for drop in (-2, 1, 4):
                symbol.at(drop, 4.5).line("#2f6fd1", "0,0 -1,2.4", 0.7)
        if index % 3:
            cloud(symbol.at(2, 3.4, 0.55), "#8fa8c2")
            cloud(symbol.at(1.8, 3, 0.55), WHITE)


def _streets(canvas: Canvas, random: Random) -> None:
    canvas.gradient(WHITE, WHITE)
    town = canvas.at(80, 45, degrees=random.uniform(-25, 25))
    for x in range(-105, 105, 15):
        for y in range(-77, 77, 11):
            town.box(random.choice(("#e6dfd1",) * 5 + ("#efd9c0", "#b3dba0")), x + 0.8, y + 0.8, 13.4, 9.4, 1)
    xs = np.linspace(-100, 100, 60)
    town.line("#8ecbee", np.column_stack([xs, 14 + 12 * np.sin(xs / 24 + random.uniform(0, 7))]), 7)
    for road in ("-100,-22 100,-22", "15,-70 15,70", "-75,-66 -15,66"):
        town.line("#f9cf6b", road, 2.2)
    (start, middle, end), turn = random.choices((-11, 0, 11), k=3), random.choice((-30, -15, 0))
    route = [(-45, start), (turn, start), (turn, middle), (30, middle), (30, end), (45, end)]
    town.line("#3d7dd8", route, 1.5)
    _pin(town.at(-45, start, 1.5), "#3d7dd8")
    _pin(town.at(45, end, 1.5), ACCENTS[0])
