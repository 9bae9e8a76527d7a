"""Scenes in the open air."""

from random import Random

from lelantus.demo.footage.backdrops import (
    ACCENTS,
    NIGHTS,
    Palette,
    countryside,
    facing,
    fence,
    hill,
    sky,
    tree,
    water,
)
from lelantus.demo.footage.canvas import INK, WHITE, WIDTH, Canvas, mix, ring, shade
from lelantus.demo.footage.figures import horse, person, shadow

LAMPLIGHT = "#ffd98a"


def _paddock(canvas: Canvas, random: Random, palette: Palette) -> Canvas:
    """Returns the middle of the foreground, facing either way."""
    horizon = random.uniform(44, 54)
    if random.random() < 0.2:
        water(canvas, random, palette, horizon, sky(canvas, random, palette, horizon))
        hill(canvas, random, mix(palette.horizon, WHITE, 0.6), 66, 3)
        hill(canvas, random, mix("#e8c48a", palette.horizon, 0.3), 69, 2)
    else:
        countryside(canvas, random, palette, horizon)
        if random.random() < 0.5:
            fence(canvas, "#f7f0e1", horizon + 18)
    return canvas.at(random.uniform(70, 90), 78, facing=facing(random))


def riders(canvas: Canvas, random: Random, palette: Palette) -> None:
    stage, layout = _paddock(canvas, random, palette), random.randrange(3)
    if layout == 0:
        horse(stage.at(0, 0, random.uniform(1.5, 1.8)), random, True, random.randrange(3))
    elif layout == 1:
        gait = random.randint(1, 2)
        horse(stage.at(-28, -5, 1.1), random, True, gait)
        horse(stage.at(20, 1, 1.4), random, True, gait)
    else:
        horse(stage.at(-14, 0, 1.75), random)
        shadow(stage.at(36, 1), 8)
        person(stage.at(36, 1, 1.6, -1), random, "pointing")


def wild_horses(canvas: Canvas, random: Random, palette: Palette) -> None:
    stage = _paddock(canvas, random, palette)
    horse(stage.at(34, -6, 0.85, facing(random)), random)
    horse(stage.at(-16, 0, 1.45), random, gait=random.randrange(3))


def _skyline(canvas: Canvas, random: Random, palette: Palette, street: float, tallest: float) -> None:
    night = palette in NIGHTS
    for depth, colour in enumerate(
        (mix(palette.far, palette.horizon, 0.35), shade(mix(palette.far, palette.water, 0.6), 0.45))
    ):
        x = random.uniform(-8, 0)
        while x < WIDTH:
            columns, height = random.randint(3, 5), random.uniform(0.35, 1 - 0.15 * depth) * tallest
            width, top = columns * 3 + 1.5, street - height
            wall = mix(colour, random.choice((palette.sky, palette.water, palette.horizon)), 0.3 * depth)
            canvas.box(wall, x, top, width, height)
            canvas.box(wall, x + 3, top - 2, width - 6, 2)
            canvas.box(wall, x + width / 2, top - random.choice((0, 0, 7)), 0.5, 7)
            canvas.box(shade(wall, 0.15), x + width, top, 2, height)
            for window in range(depth * columns * int(height / 4 - 1)):
                if random.random() < 0.6:
                    glass = LAMPLIGHT if night else mix(wall, palette.horizon, 0.65)
                    canvas.box(
                        glass, x + 1.5 + window % columns * 3, top + 2.5 + window // columns * 4, 1.5, 2
                    )
            x += width + random.uniform(2, 5)


def city(canvas: Canvas, random: Random, palette: Palette) -> None:
    shore = random.uniform(64, 74)
    sun_x = sky(canvas, random, palette, shore)
    _skyline(canvas, random, palette, shore, random.uniform(42, 58))
    water(canvas, random, palette, shore, sun_x)
    canvas.box(shade(palette.far, 0.6), 0, shore - 1, WIDTH, 2)


def boats(canvas: Canvas, random: Random, palette: Palette) -> None:
    horizon = random.uniform(48, 58)
    sun_x = sky(canvas, random, palette, horizon)
    hill(canvas, random, palette.far, horizon, 9)
    water(canvas, random, palette, horizon, sun_x)
    stage = canvas.at(random.uniform(70, 90), horizon, facing=facing(random))
    _sailing_boat(stage.at(-42, 6, 0.6), random)
    _sailing_boat(stage.at(48, 3, 0.35), random)
    random.choice((_sailing_boat, _ferry))(stage.at(6, 18, random.uniform(1.2, 1.6)), random)


def _sailing_boat(canvas: Canvas, random: Random) -> None:
    canvas.faint(0.2).oval(INK, 0, 1.2, 14, 1.6)
    canvas.blob("#fffaf0", "0,-33 0,-33 -9,-20 -12,-6 -12,-6 0,-6 0,-6")
    canvas.blob(random.choice(ACCENTS), "1.4,-30 1.4,-30 11,-19 14,-6 14,-6 1.4,-6 1.4,-6 3,-18")
    canvas.line(INK, "0.4,-34 0.4,-4", 0.5)
    canvas.polygon(shade(random.choice(ACCENTS), 0.3), "-14,-4 16,-4.6 11,1 -11,1")
    canvas.line(WHITE, "-13.6,-3.8 15.4,-4.4", 0.6)


def _ferry(canvas: Canvas, random: Random) -> None:
    colour = random.choice(ACCENTS)
    canvas.faint(0.2).oval(INK, 0, 1.2, 23, 1.8)
    canvas.polygon(colour, "-7,-20 -2,-20 -1,-13 -7,-13")
    canvas.polygon("#fffaf0", "-18,-4 -18,-10 -12,-10 -12,-14.5 7,-14.5 9,-10 13,-10 16,-4")
    for x in range(-16, 12, 4):
        canvas.box("#3d5a80", x, -8.6, 2.6, 2, 0.4)
    canvas.box("#3d5a80", -10, -13.2, 16, 1.6, 0.5)
    canvas.polygon("#28345c", "-22,-5 25,-6 19,1 -20,1")
    canvas.polygon(colour, "-20.4,-.4 20.2,-.4 19,1 -20,1")


def _peaks(canvas: Canvas, random: Random, palette: Palette, foot: float) -> None:
    for x in random.sample(range(5, 170, 30), 5):
        rock = shade(palette.far, random.uniform(0, 0.25))
        peak = canvas.at(x + random.uniform(-8, 8), foot, random.uniform(0.7, 1.25))
        peak.polygon(rock, "-42,0 -20,-21 -15,-23 0,-42 14,-25 20,-22 42,0")
        peak.polygon(
            mix(rock, palette.sun, 0.85), "0,-42 10.7,-29 6,-31 3,-26 -1,-31 -6,-27 -7,-30.5 -11,-28"
        )
        peak.faint(0.2).polygon(INK, "0,-42 14,-25 20,-22 42,0 8,0 1,-14 4,-24")


def mountains(canvas: Canvas, random: Random, palette: Palette) -> None:
    foot = random.uniform(60, 68)
    sun_x = sky(canvas, random, palette, foot)
    _peaks(canvas, random, palette, foot)
    if random.random() < 0.5:
        water(canvas, random, palette, foot, sun_x)
    else:
        hill(canvas, random, palette.ground, foot - 2, 2)
    hill(canvas, random, mix(palette.ground, palette.foliage, 0.6), 81, 4)
    for x in random.sample([*range(4, 50, 7), *range(116, 160, 7)], 8):
        tree(canvas.at(x, random.uniform(84, 88), random.uniform(1, 1.9)), palette.foliage, True)


def cars(canvas: Canvas, random: Random, palette: Palette) -> None:
    if random.random() < 0.5:
        countryside(canvas, random, palette, 46)
    else:
        sky(canvas, random, palette, 60)
        _skyline(canvas, random, palette, 62, 42)
    canvas.gradient("#5a5d75", "#35374d", 62)
    canvas.box("#c9c6cf", 0, 61, WIDTH, 1.5)
    for x in range(0, WIDTH, 18):
        canvas.box("#f7edd0", x, 72, 9, 0.8)
    stage = canvas.at(random.uniform(70, 90), 0, facing=facing(random))
    far, near = random.sample(ACCENTS, 2)
    _car(stage.at(36, 68, 0.95, -1), far)
    _car(stage.at(-18, 80, random.uniform(1.4, 1.8)), near)


def _car(canvas: Canvas, colour: str) -> None:
    shadow(canvas, 19)
    canvas.blob(colour, "-16,-6 -12,-15 -9,-15 4,-15 6,-14.5 12,-6")
    canvas.polygon("#d5ecf5", "-12,-9 -9.8,-13.6 3.8,-13.6 8,-9")
    canvas.box(colour, -3, -14, 1, 6)
    canvas.box(colour, -18, -9, 36, 6.6, 2.4)
    canvas.box(shade(colour), -18, -4.2, 36, 1.8, 0.8)
    canvas.oval("#fff4cf", 16.6, -6.8, 1.1)
    for x in (-10.5, 10.5):
        for paint, radius in ((INK, 3.4), ("#d8dbe6", 1.9), ("#7c8199", 0.7)):
            canvas.oval(paint, x, -3.2, radius)


def football(canvas: Canvas, random: Random, palette: Palette) -> None:
    sky(canvas, random, palette, 40)
    canvas.gradient(shade(palette.far, 0.6), shade(palette.far, 0.3), 26, 48)
    for seat in range(200):
        fan = mix(random.choice((*ACCENTS, WHITE)), palette.far, 0.4)
        canvas.oval(fan, seat % 50 * 3.2 + random.random(), 30 + seat // 50 * 4, 1, 1.3)
    grass = mix("#3fa35a", palette.foliage, 0.25)
    canvas.gradient(mix(grass, WHITE, 0.12), grass, 48)
    for x in range(0, WIDTH, 20):
        canvas.box(random.choice(ACCENTS), x, 44.5, 20, 3.5)
        canvas.polygon(shade(grass, 0.08), [(x, 48), (x + 10, 48), (2 * x - 60, 90), (2 * x - 80, 90)])
    stage = canvas.at(80, 0, facing=facing(random))
    stage.line(WHITE, "-80,56 80,56", 0.5)
    stage.line(WHITE, "34,56 34,38 66,38 66,56", 1)
    home, away = random.sample((*ACCENTS, WHITE), 2)
    for x, y, size, shirt in ((-44, 66, 0.9, away), (34, 72, 1.1, away), (-10, 80, 1.5, home)):
        player = stage.at(x + random.uniform(-7, 7), y, size, -1 if x > 0 else 1)
        shadow(player, 7)
        person(player, random, "running", "running", shirt)
    ball = stage.at(14, random.uniform(66, 77))
    ball.oval(WHITE, 0, 0, 3)
    ball.polygon(INK, ring(5, 1.1))
    for patch in ring(5, 2.35):
        ball.oval(INK, *patch, 0.55)


def night_sky(canvas: Canvas, random: Random, palette: Palette) -> None:
    sky(canvas, random, palette, 72)
    canvas.at(random.uniform(30, 130), 16, facing=facing(random)).limb(WHITE, "0,0,.03 16,7,.35")
    hill(canvas, random, palette.far, 64, 7)
    hill(canvas, random, palette.ground, 73, 3)
    for x in random.sample(range(2, 160, 8), 9):
        tree(canvas.at(x, 78, random.uniform(0.7, 1.5)), palette.foliage, True)
    random.choice((_tent, _cabin, _observatory))(canvas.at(random.uniform(45, 115), 78, 1.2, facing(random)))


def _cabin(canvas: Canvas) -> None:
    canvas.box("#3b2a3f", 5, -21, 3, 8)
    canvas.polygon("#6b3f45", "-11,0 -11,-11 0,-19 11,-11 11,0")
    canvas.line("#c9d2ee", "-13,-9.8 0,-19.4 13,-9.8", 1.6)
    canvas.box("#3b2a3f", -2, -8, 4, 8)
    for x in (-6.5, 6.5):
        canvas.glow("#ffab4d", x, -6, 10)
        canvas.box(LAMPLIGHT, x - 2, -8, 4, 4, 0.3)


def _observatory(canvas: Canvas) -> None:
    canvas.at(0, -13, degrees=-40).box("#8590bd", 0, -1.5, 17, 3, 0.5)
    canvas.oval("#d5dcf2", 0, -11, 10)
    canvas.polygon("#39406b", "2,-20.8 6.4,-18.7 7.4,-11 4,-11")
    canvas.box("#8590bd", -10.5, -11, 21, 11)
    canvas.box("#5f6999", -11.5, -11.6, 23, 1.6, 0.6)
    canvas.glow("#ffab4d", -3, -3, 11)
    canvas.box(LAMPLIGHT, -5, -6.5, 4, 6.5)


def _tent(canvas: Canvas) -> None:
    canvas.glow("#ffab4d", 0, -5, 26)
    canvas.polygon("#e07b39", "0,-14 14,-13 23,-1 9,0")
    canvas.polygon("#ffbd5c", "-10,0 0,-14 10,0")
    canvas.polygon("#fff1bf", "-3.5,0 0,-10 3.5,0")


def balloons(canvas: Canvas, random: Random, palette: Palette) -> None:
    countryside(canvas, random, palette, 68)
    for x, size in zip(random.sample((38, 66, 96, 124), 3), (0.5, 0.8, 1.45), strict=True):
        balloon, colour = canvas.at(x, random.uniform(29, 38), size), random.choice(ACCENTS)
        balloon.line(INK, "-3,14 -1.6,19 1.6,19 3,14", 0.2)
        balloon.box("#8c5638", -2, 18, 4, 3, 0.6)
        for paint, half in ((colour, 14), ("#fff4dc", 9.5), (colour, 4)):
            side = [(half * 0.6, -13), (half, -4), (half * 0.7, 6), (half / 4, 14.5), (half / 4, 14.5)]
            balloon.blob(paint, side + [(-x, y) for x, y in reversed(side)])
