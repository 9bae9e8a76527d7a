"""Tables, laid and bare."""

from random import Random

from lelantus.demo.footage.backdrops import ACCENTS, WOODS, Palette, facing, plant, room, sky, water
from lelantus.demo.footage.canvas import INK, WHITE, WIDTH, Canvas, mix, ring, shade
from lelantus.demo.footage.figures import shadow
from lelantus.demo.footage.indoors import PAPER, table_top

TOMATO, LEAF, CHEESE, CRUST, COFFEE = "#dd4132", "#5aa843", "#fbc84a", "#dc9a4c", "#5c3320"


def empty_table(canvas: Canvas, random: Random, palette: Palette) -> None:
    room(canvas, random, palette)
    canvas.gradient(shade(palette.wall, 0.45), shade(palette.wall, 0.3), 70)
    stage, wood = canvas.at(random.uniform(70, 90), 80), random.choice(WOODS)
    shadow(stage, 48)
    for side in (-1, 1):
        half = stage.at(0, 0, facing=side)
        half.line(shade(wood, 0.4), "47,-34 44,-14 46,0", 1.8)
        half.line(shade(wood, 0.4), "44,-14 32,-14 31,0", 1.8)
        half.limb(shade(wood), "22,-23,1.5 26,0,.9")
    stage.box(wood, -33, -26, 66, 3.4, 1.2)
    plant(stage.at(62, -2, 1.3), PAPER)


def meal(canvas: Canvas, random: Random, palette: Palette) -> None:
    view = random.randrange(5)
    if view < 2:
        _from_above(canvas, random, palette)
        return
    if view == 2:
        water(canvas, random, palette, 42, sky(canvas, random, palette, 42))
    else:
        room(canvas, random, palette)
    table_top(canvas, random, 62)
    food_count = random.randint(1, 2)
    dishes = random.sample((_cake, _burger, _fruit), food_count)
    dishes += random.sample((_wine, _tea, _juice), 3 - food_count)
    for x, dish in zip(random.sample((40, 80, 120), 3), dishes, strict=True):
        place = canvas.at(x, random.uniform(69, 73), random.uniform(1.35, 1.55))
        shadow(place.at(0, 0.6), 13)
        dish(place, random)


def _cake(canvas: Canvas, random: Random) -> None:
    sponge, icing = random.choice(((COFFEE, "#f7a8b8"), ("#f2c879", PAPER), ("#e8718d", PAPER)))
    canvas.polygon(WHITE, "-5,0 -1.5,-2 -1.5,-4 -12,-4 -13,-5.2 13,-5.2 12,-4 1.5,-4 1.5,-2 5,0")
    canvas.box(sponge, -10, -17, 20, 11.8, 1)
    canvas.box(icing, -10, -9.6, 20, 1.3)
    canvas.box(icing, -10.3, -18, 20.6, 3, 1.2)
    for x in range(-8, 9, 4):
        canvas.box(icing, x - 1.4, -17, 2.8, random.uniform(3.4, 5.6), 1.4)
        canvas.oval(TOMATO, x, -19, 1.3)


def _burger(canvas: Canvas, random: Random) -> None:
    canvas.oval(WHITE, 0, -0.5, 13, 1.8)
    canvas.box(CRUST, -9, -4.4, 18, 3.6, 1.6)
    canvas.box(COFFEE, -9.6, -7.2, 19.2, 3, 1.5)
    canvas.polygon(CHEESE, "-9,-7.8 9,-7.8 8,-6.8 3,-4.8 -2,-6.8 -9,-6.8")
    canvas.box(TOMATO, -8.6, -9.2, 17.2, 1.6, 0.8)
    canvas.line(LEAF, [(x * 1.5, -9.8 + x % 2 * 0.7) for x in range(-6, 7)], 1.2)
    canvas.blob(CRUST, "-9.4,-10.2 -9.4,-10.2 -8.4,-17.6 8.4,-17.6 9.4,-10.2 9.4,-10.2")
    for x in range(-5, 6, 2):
        canvas.oval(PAPER, x, random.uniform(-15.6, -12.6), 0.5, 0.28)


def _fruit(canvas: Canvas, random: Random) -> None:
    for x, y in ((-3.4, -13), (3.4, -13.4), (-7, -8.6), (7, -8.6), (0, -9)):
        colour = random.choice((TOMATO, "#f58f29", "#9bc53d", CHEESE))
        canvas.oval(colour, x, y, 3.7)
        canvas.oval(mix(colour, WHITE, 0.45), x - 1.2, y - 1.4, 0.9)
        canvas.at(x, y - 3.3).blob("#2f7d55", "0,0 0,0 .6,-2 3,-2 3,-2 2,0")
    canvas.blob(
        random.choice(("#3d7dd8", "#2a9d8f", PAPER)), "-12.5,-7.5 -12.5,-7.5 -9,0 9,0 12.5,-7.5 12.5,-7.5"
    )


def _wine(canvas: Canvas, random: Random) -> None:
    bottle = canvas.at(-4.5, 0)
    bottle.box("#23523c", -3.4, -17, 6.8, 17, 1.4)
    bottle.limb("#23523c", "0,-16,3.4 0,-20.5,1.2 0,-25,1.2")
    bottle.box("#a82340", -1.3, -26.4, 2.6, 4, 0.4)
    bottle.box(PAPER, -3.4, -12, 6.8, 7)
    bottle.oval("#a82340", 0, -8.5, 1.5)
    glass = canvas.at(5.5, 0)
    glass.faint(0.65).blob(WHITE, "-2.8,-16 -2.8,-16 -4.6,-8.4 0,-6 4.6,-8.4 2.8,-16 2.8,-16")
    glass.blob(
        random.choice(("#a82340", "#f2d06b")), "-3.3,-12 -3.3,-12 -3.6,-8.4 0,-6.8 3.6,-8.4 3.3,-12 3.3,-12"
    )
    glass.polygon("#eef3f8", "-3,0 -.3,-1 -.3,-6.6 .3,-6.6 .3,-1 3,0")


def _tea(canvas: Canvas, random: Random) -> None:
    colour, pot, cup = random.choice(ACCENTS), canvas.at(-5, 0), canvas.at(8.5, 1.5)
    pot.line(shade(colour), "-5,-10 -8,-10 -9,-7.5 -8,-5 -5,-3.6", 1)
    pot.limb(shade(colour), "5,-4.5,1.6 7.6,-8,.9 9.4,-10.4,.6")
    pot.oval(colour, 0, -6, 6.6, 6)
    pot.limb(PAPER, "-2.8,-11.6,.6 2.8,-11.6,.6")
    pot.oval(PAPER, 0, -13, 1)
    pot.oval(PAPER, 0, -6, 2)
    cup.oval(WHITE, 0, -0.4, 5, 0.8)
    cup.line(WHITE, "3,-5 5,-4.8 5,-3 2.4,-2", 0.6)
    cup.blob(WHITE, "-3.6,-6 -3.6,-6 -3.2,-.4 3.2,-.4 3.6,-6 3.6,-6")
    cup.oval(COFFEE, 0, -5.9, 3.2, 0.6)
    cup.faint(0.6).blob(WHITE, "0,-7 -1.6,-9.5 .6,-11.5 0,-14 2,-11.5 -.2,-9.5")


def _juice(canvas: Canvas, random: Random) -> None:
    for x in (-5.5, 5.5):
        glass = canvas.at(x, 0)
        glass.line(random.choice(ACCENTS), "0,-3 1.4,-18 4,-19.6", 0.6)
        glass.faint(0.6).polygon(WHITE, "-4,-15 4,-15 3.2,0 -3.2,0")
        glass.polygon(
            random.choice(("#f9a02c", "#ee5a6f", "#b5d94c")), "-3.4,-12.4 3.4,-12.4 2.8,-.9 -2.8,-.9"
        )
        glass.faint(0.4).box(WHITE, -2.2, -11, 0.8, 8.5, 0.4)
        glass.oval(CHEESE, -3.8, -15, 2.3)
        glass.oval("#fff1b0", -3.8, -15, 1.7)


def _from_above(canvas: Canvas, random: Random, palette: Palette) -> None:
    wood = random.choice(WOODS)
    for y in range(0, 90, 15):
        canvas.gradient(mix(wood, WHITE, random.uniform(0, 0.12)), wood, y, y + 15)
        canvas.box(shade(wood), 0, y, WIDTH, 0.4)
    stage = canvas.at(80, 45, facing=facing(random), degrees=random.uniform(-9, 9))
    stage.box(PAPER, -60, -32, 120, 64)
    for step in range(-60, 60, 16):
        stage.faint(0.45).box(shade(palette.sky, 0.1), step, -32, 8, 64)
    for step in range(-28, 32, 16):
        stage.faint(0.45).box(shade(palette.sky, 0.1), -60, step, 120, 8)
    main, side = random.sample((_pizza, _breakfast, _salad), 2)
    main(_plate(stage.at(-16, 0, 1.15)), random)
    side(_plate(stage.at(39, 14, 0.6)), random)
    cup = _plate(stage.at(32, -17, 0.42))
    cup.box("#e3dfe0", 10, -2.5, 13, 5, 2.5)
    for colour, radius in (("#e3dfe0", 15.5), (CRUST, 13), (COFFEE, 11.5)):
        cup.oval(colour, 0, 0, radius)
    stage.limb("#9aa1b5", "-50,20,1.1 -50,-8,.6")
    stage.line("#9aa1b5", "-52,-17 -52,-10 -50,-8 -50,-17 -50,-8 -48,-10 -48,-17", 0.8)


def _plate(canvas: Canvas) -> Canvas:
    canvas.faint(0.22).oval(INK, 1.2, 1.6, 24)
    canvas.oval(WHITE, 0, 0, 24)
    canvas.oval("#efedf0", 0, 0, 19)
    return canvas


def _pizza(canvas: Canvas, random: Random) -> None:
    for colour, radius in ((CRUST, 21), (TOMATO, 18.4), (CHEESE, 17)):
        canvas.oval(colour, 0, 0, radius)
    for x, y in ring(6, 20):
        canvas.line(CRUST, [(0, 0), (x, y)], 0.4)
    for x, y in ring(6, 11.5, 0.52):
        canvas.oval("#c4362c", x, y, 2.9)
    for x, y in ring(5, 5.5, random.random()) + ring(7, 14.5, random.random()):
        canvas.at(x, y, degrees=random.uniform(0, 180)).oval("#3f8f45", 0, 0, 1.7, 0.9)


def _breakfast(canvas: Canvas, random: Random) -> None:
    toast = canvas.at(7, -6, degrees=random.uniform(0, 30))
    toast.box("#b9733a", -8, -8, 16, 16, 3)
    toast.box("#f0c987", -6.8, -6.8, 13.6, 13.6, 2.2)
    toast.box("#fff1b0", -2, -2, 4, 4, 0.6)
    for x, y in ((-9, -3), (-2, 9)):
        egg = canvas.at(x, y)
        egg.blob(CRUST, ring(7, 8.6, x))
        egg.blob(WHITE, ring(7, 8, x))
        egg.oval("#f9b021", 0.5, 0, 3.1)
    for x, y in ((11, 8), (8, 13)):
        canvas.oval(TOMATO, x, y, 2.6)


def _salad(canvas: Canvas, random: Random) -> None:
    for x, y in ring(11, 12.5) + ring(6, 5):
        leaf = canvas.at(x, y, degrees=random.uniform(0, 180))
        leaf.oval(random.choice((LEAF, "#3f8f45", "#9bc53d")), 0, 0, 6.4, 4.2)
    for x, y in ring(5, 11, random.random()):
        canvas.oval(TOMATO, x, y, 2.9)
        canvas.oval("#f47c5c", x, y, 1.8)
        canvas.at(y * 0.55, -x * 0.55, degrees=x * 9).box(PAPER, -1.4, -1.4, 2.8, 2.8, 0.4)
