"""People and horses. Each stands with its feet at the canvas's origin."""

from random import Random

from lelantus.demo.footage.backdrops import ACCENTS
from lelantus.demo.footage.canvas import INK, WHITE, Canvas, mix, shade

SKINS = ("#f6cfae", "#e8b087", "#c98a5e", "#9c6240", "#74462e")
HAIRS = ("#2a2030", "#4d2f24", "#8f4a26", "#d9a441", "#2a2030", "#c9c7cf")
COATS = (
    ("#9a5430", "#3a2420"),
    ("#5e392a", "#231a1e"),
    ("#f3eee6", "#a9a3a8"),
    ("#34303d", "#17151f"),
    ("#c9803f", "#f7e6c4"),
)

# Joints of each limb, as x, y and radius.
ARMS = {
    "down": ("-3,-22,1.15 -4.3,-17.5,.95 -4.3,-13.8,.75", "3,-22,1.15 4.3,-17.5,.95 4.3,-13.8,.75"),
    "pointing": ("-3,-22,1.15 -4.3,-17.5,.95 -4.3,-13.8,.75", "3,-22,1.15 6.3,-19,.95 10,-21,.75"),
    "holding": ("-3,-22,1.15 -5.4,-17,.95 -4.4,-17.5,.75", "3,-22,1.15 5.4,-17,.95 4.4,-17.5,.75"),
    "reins": ("1,-22,1.15 2.8,-17.8,.95 7,-16.8,.75",),
    "running": ("-3,-22,1.15 -6.5,-19.5,.95 -6,-15.8,.75", "3,-22,1.15 5.6,-18.5,.95 8.6,-21,.75"),
}
LEGS = {
    "standing": ("-1.5,-13,1.6 -1.8,-7,1.25 -1.9,-1.2,.85", "1.5,-13,1.6 1.8,-7,1.25 1.9,-1.2,.85"),
    "riding": ("-.4,-13,2.4 4,-8.8,1.4 2.4,-3,.9",),
    "running": ("-1.3,-13,1.7 -3,-7,1.25 -8.5,-5,.85", "1.3,-13,1.7 5,-8,1.25 5,-1.4,.85"),
    "crossed": ("-1,-13,1.8 -6.5,-11.5,1.6 1.5,-9.8,.9", "1,-13,1.8 6.5,-11.5,1.6 -2,-9.8,.9"),
}
_GAITS = (
    (
        "-9,-15,3 -8.5,-10,1.6 -9.6,-6.5,.85 -8.6,-1,.6",
        "6,-14,2.2 5.6,-6.5,.85 5,-1,.6",
        "-10.5,-16,3.9 -11,-10.5,1.9 -13.2,-6.8,.9 -13.2,-1,.65",
        "7.5,-15,2.7 8.2,-6.5,.9 8.4,-1,.65",
    ),
    (
        "-9,-15,3 -6.5,-10,1.6 -7.6,-6.3,.85 -4.6,-1,.6",
        "6,-14,2.2 4.8,-6.5,.85 2.4,-1,.6",
        "-10.5,-16,3.9 -12,-10.5,1.9 -15.2,-7,.9 -16.8,-1.2,.65",
        "7.5,-15,2.7 13,-9.5,.95 12,-4.4,.65",
    ),
    (
        "-9,-15,3 -10,-10,1.6 -13,-6.5,.85 -15.5,-1.3,.6",
        "6,-14,2.2 12.5,-8.5,.85 17.5,-4.5,.6",
        "-10.5,-16,3.9 -13.5,-11.5,1.9 -17.5,-9.5,.9 -22,-5.5,.65",
        "7.5,-15,2.7 15,-13,.95 15.6,-8.2,.65",
    ),
)


def shadow(canvas: Canvas, radius: float) -> None:
    canvas.faint(0.2).oval(INK, 0, 0, radius, radius / 9)


def person(
    canvas: Canvas, random: Random, arms: str = "down", legs: str = "standing", shirt: str | None = None
) -> None:
    """About 30 units tall, with the hips at y = -13."""
    skin, shirt = random.choice(SKINS), shirt or random.choice(ACCENTS)
    trousers = random.choice(("#2f3a5c", "#3d4f73", "#e9dfc9" if legs == "riding" else "#473a52"))
    hair, style = random.choice(HAIRS), random.choice(("short", "short", "long", "bun", "curls"))
    if style == "long":
        canvas.box(hair, -3.2, -30.4, 6.4, 8.4, 2.8)
    for leg in LEGS[legs]:
        canvas.limb(trousers, leg)
        _end_of(canvas, leg).box(INK, -1, -0.1, 2.9, 1.4, 0.65)
    canvas.blob(shirt, "-3.6,-23.8 3.6,-23.8 3.4,-19 3,-13 3,-13 -3,-13 -3,-13 -3.4,-19")
    canvas.limb(shade(skin, 0.14), "0,-25,.85 0,-23.4,1")
    for arm in ARMS[arms]:
        canvas.limb(shade(shirt, 0.14), arm)
        _end_of(canvas, arm).oval(skin, 0.1, 0.2, 0.9)
    _head(canvas.at(0, -27), skin, hair, "helmet" if legs == "riding" else style)


def _end_of(canvas: Canvas, limb: str) -> Canvas:
    x, y, _ = limb.split()[-1].split(",")
    return canvas.at(float(x), float(y))


def _head(canvas: Canvas, skin: str, hair: str, style: str) -> None:
    if style == "bun":
        canvas.oval(hair, -1, -3.6, 1.3)
    if style == "curls":
        canvas.oval(hair, -0.1, -1.1, 3.5, 3.1)
    canvas.oval(hair, -0.1, -0.7, 2.7, 2.6)
    canvas.oval(skin, 0.1, 0.1, 2.3, 2.6)
    canvas.blob(hair, "-2.6,.4 -2.6,-2.9 2,-3.3 2.7,-.6 1,-1.7 -1.5,-1.2")
    for x in (-0.6, 1.2):
        canvas.oval(INK, x, 0.15, 0.22, 0.28)
    canvas.blob(shade(mix(skin, "#c2353f", 0.5)), "-.4,1.2 -.4,1.2 .3,1.9 1,1.2 1,1.2 .3,1.4")
    if style == "helmet":
        canvas.blob(INK, "-2.9,-.7 -2.9,-.7 -2.8,-3.9 2.6,-3.9 2.7,-1.4 4.2,-.8 4.2,-.8")


def horse(canvas: Canvas, random: Random, ridden: bool = False, gait: int = 0) -> None:
    """Faces right, 21 units tall at the back. The gaits are stand, trot and gallop."""
    coat, mane = random.choice(COATS)
    shadow(canvas, 17)
    tail = canvas.at(-13.5, -19.5, degrees=22 * gait)
    tail.blob(mane, "1,-.6 -3.6,-1.2 -4.6,5 -5,13 -5,13 -1.2,9 -1.2,2.5")
    for index, leg in enumerate(_GAITS[gait]):
        canvas.limb(shade(coat, 0.25) if index < 2 else coat, leg)
        _end_of(canvas, leg).polygon(INK, "-.7,-.1 .7,-.1 1.2,1.1 -.8,1.1")
    canvas.blob(
        coat, "-15,-21 -8,-21.8 -1,-19.6 5,-21.8 11.5,-19 11.5,-12.5 5,-10.6 -3,-10.6 -9,-13 -14.5,-13"
    )
    neck = canvas.at(7, -17, degrees=8 * gait + random.uniform(-6, 6))
    neck.blob(mane, "-6,-3 -4,-8.5 1,-13.5 6.8,-14.6 6,-10 0,-3")
    neck.limb(coat, "0,0,4.3 3,-6.5,2.9 6,-10.6,2.1")
    neck.limb(coat, "7,-10,2.4 12,-5.6,1.3")
    neck.polygon(coat, "5.2,-12 5.7,-15.4 7.3,-12")
    neck.oval(shade(coat, 0.35), 12.1, -5.5, 1.3)
    neck.blob(mane, "6,-13.2 8.4,-13 9.6,-10.8 7,-11.8")
    neck.oval("#0d0b12", 8.3, -10.1, 0.38)
    if ridden:
        canvas.box(random.choice((WHITE, *ACCENTS)), -4.6, -20.6, 8.2, 6, 1.2)
        neck.line(INK, "11.6,-7.6 10.2,-5.6 4,-4.4 -1.6,-6.4", 0.25)
        person(canvas.at(-1, -10.6, 0.82), random, "reins", "riding")


def open_book(canvas: Canvas, cover: str) -> None:
    """Seen from behind, as its reader holds it."""
    canvas.polygon("#fffaf0", "-4,-3.1 -1.4,-3 0,-2.2 1.4,-3 4,-3.1 4,0 -4,0")
    canvas.polygon(cover, "-4.4,-2.6 0,-1.7 0,3.4 -4.4,2.5")
    canvas.polygon(shade(cover), "4.4,-2.6 0,-1.7 0,3.4 4.4,2.5")
    canvas.polygon("#fff1cf", "-3.5,-1.2 -.9,-.7 -.9,.1 -3.5,-.4")
    canvas.line("#fff1cf", "-3,.5 -1.4,.8", 0.2)


def reader(canvas: Canvas, random: Random, legs: str = "standing") -> None:
    shirt, cover = random.sample(ACCENTS, 2)
    person(canvas, random, "holding", legs, shirt)
    open_book(canvas.at(0, -19.2), shade(cover, 0.15))
