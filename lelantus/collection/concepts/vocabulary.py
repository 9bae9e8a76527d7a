"""The ready-made concepts, each as phrases that describe it and phrases that describe its rivals."""

from dataclasses import dataclass

PAPER_CONCEPTS = (
    *("face", "anchor", "commercial", "studio", "graphics", "weather", "sports"),
    *("outdoor", "person", "crowd", "road", "car", "building", "motion"),
)
MOTION = "motion"
TITLE_CARD = "title card"
BROADCAST = "Broadcast"


@dataclass(frozen=True)
class Concept:
    name: str
    group: str
    phrases: tuple[str, ...]
    rivals: tuple[str, ...]
    """What a picture without it would show instead. With none, it competes with all the `PHRASES`."""
    aliases: tuple[str, ...]


def _split(listed: str) -> tuple[str, ...]:
    return tuple(filter(None, (part.strip() for part in listed.split(","))))


def _concepts(group: str, *rows: str) -> list[Concept]:
    """Each row is `name, aliases | phrases | rivals`. With no phrases, the name is the phrase."""
    concepts = []
    for row in rows:
        names, phrases, rivals = map(_split, [*row.split("|"), "", ""][:3])
        concepts.append(Concept(names[0], group, phrases or names[:1], rivals, names[1:]))
    return concepts


EVERYDAY = _split(
    "a person, a man, a woman, a child, a group of people, an animal, a dog, a cat, a bird, a vehicle, "
    "a street, a building, a room, a kitchen, a bathroom, an office, a shop, furniture, food, a table, "
    "a landscape, a field, a forest, the sea, the sky, snow, a plant, sports, a machine, a tool, a toy, "
    "clothing, a sign, an object, a screen, a drawing, text, a pattern, a dark picture, a blurry picture, "
    "a blank picture, a photo"
)

_OUTSIDE = (
    "outdoors, an outdoor scene, a street, a field, a park, a forest, the sea, the sky, snow, a garden, "
    "a building seen from outside, a sports ground, people outdoors, an animal outdoors"
)
_INSIDE = (
    "indoors, an indoor scene, a room, a kitchen, a bathroom, an office, the inside of a shop, "
    "a sports hall, food on a table, people indoors, a pet indoors, a television studio"
)
_NEITHER = "text, a drawing, a blank picture"
_MADE = (
    "a man-made object, a vehicle, a machine, a building, a tower, a sign, furniture, a tool, a statue, "
    "a household appliance, an electronic device, a toy, an aircraft, a ship, a train"
)
_NATURAL = "nature, a landscape, a field, a forest, the sea, the sky, a plant, mountains, wildlife"
_LIVING = "a person, a man, a woman, a child, a group of people, an animal, a dog, a cat, a bird"
_NOBODY = (
    "an empty landscape, an empty room, an empty street, an animal, an object, food, a vehicle, text, "
    "a blank picture"
)
_ANIMALS = "bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe"
_VEHICLES = "bicycle, car, motorcycle, airplane, bus, train, truck, boat"
_LEVEL = "a photo taken at eye level, a front view, a side view, a photo, a close-up"
_WIDE = "a wide shot, a medium shot, a room, a landscape, a photo"
_FROM_BELOW = "a low angle shot, a view from below, looking up at the sky"
_FROM_ABOVE = "a high angle shot, a view from above, looking down at the ground, an aerial view"

SCENES = [
    *_concepts(
        "People",
        f"person, people, human | a person, a man, a woman, a child, a group of people | {_NOBODY}",
        "face | a human face, a portrait of a person, a person looking at the camera",
        "crowd, audience | a crowd of people, an audience",
        "child, kid | a child, a little boy, a little girl, a baby",
        "meeting | a meeting, people around a conference table",
        "speech, podium | a speaker at a podium, a press conference",
        "interview | a television interview, a person talking to the camera",
        "sports | sports, a team playing a ball game, an athlete competing, winter sports, water sports",
        "concert, musician | a concert, a musician playing an instrument",
        "military, soldier, army | soldiers, a military vehicle",
        "protest, demonstration | a protest march",
    ),
    *_concepts(
        BROADCAST,
        "anchor, newsreader, news anchor | a news anchor at a desk, a television news presenter",
        "studio | a television studio, a news studio",
        "commercial, advert, advertisement | a television commercial, a product advertisement",
        "graphics | computer graphics, a cartoon, a chart or diagram, a title card, a logo",
        "weather, weather forecast | a weather forecast, a weather map",
        "map | a map",
        "chart, diagram | a chart or diagram",
        f"{TITLE_CARD} | a title card, text on a plain background, a black screen, a logo, a blank picture",
        "cartoon, animation | a cartoon, a 3d animated film",
    ),
    *_concepts(
        "Setting",
        f"outdoor, outside, exterior | {_OUTSIDE} | {_INSIDE}, {_NEITHER}",
        f"indoor, inside, interior | {_INSIDE} | {_OUTSIDE}, {_NEITHER}",
        f"man-made object, man-made | {_MADE} | {_NATURAL}, {_LIVING}, food, snow, {_NEITHER}",
        f"nature, landscape | {_NATURAL} | {_MADE}, {_LIVING}, a street, a room, food, sports, {_NEITHER}",
        "building, architecture | a building, a house, a tower, city buildings",
        "road, street, highway | a road, a street, a highway",
        "urban, city, town | a city, a city street, city buildings",
        "office | an office",
        "kitchen | a kitchen",
        "water | water, the sea, a lake, a river, a swimming pool",
        "underwater | underwater",
        "beach | a beach",
        "mountain | mountains",
        "forest, woods | a forest",
        "grass, lawn, meadow | grass, a field",
        "desert | a desert",
        "snow | snow",
        "sky, cloud | the sky, clouds",
        "sunset, sunrise | a sunset",
        "night | at night, a city at night",
        "fire, explosion | fire, an explosion",
    ),
    *_concepts(
        "Camera angle",
        f"low angle, from below | {_FROM_BELOW} | {_LEVEL}, {_FROM_ABOVE}",
        f"high angle, from above | {_FROM_ABOVE} | {_LEVEL}, {_FROM_BELOW}",
        "aerial, aerial view | an aerial view",
        f"close-up | a close-up, an extreme close-up | {_WIDE}",
    ),
    *_concepts(
        "Objects",
        f"animal | an animal, wildlife, farm animals, {_ANIMALS}",
        f"vehicle | a vehicle, {_VEHICLES}",
        "food | food, a meal, fruit",
        "flower | flowers",
        "flag | a flag",
    ),
]

OBJECTS = _concepts(
    "Objects",
    *("bicycle, bike", "car, automobile", "motorcycle, motorbike", "airplane, aeroplane, plane, aircraft"),
    *("bus", "train", "truck, lorry", "boat, ship", "traffic light", "fire hydrant", "stop sign"),
    *("parking meter", "bench", "bird", "cat, kitten", "dog, puppy", "horse, pony", "sheep", "cow, cattle"),
    *("elephant", "bear", "zebra", "giraffe", "backpack, rucksack", "umbrella", "handbag"),
    *("tie, necktie | necktie", "suitcase, luggage", "frisbee", "skis", "snowboard", "sports ball, ball"),
    *("kite", "baseball bat", "baseball glove", "skateboard", "surfboard", "tennis racket, tennis racquet"),
    *("bottle", "wine glass", "cup, mug", "fork", "knife", "spoon", "bowl", "banana", "apple", "sandwich"),
    *("orange | orange fruit", "broccoli", "carrot", "hot dog", "pizza", "donut, doughnut", "cake", "chair"),
    *("couch, sofa", "potted plant, houseplant", "bed", "dining table, table", "toilet"),
    *("tv, television | television, computer monitor", "laptop", "mouse, computer mouse | computer mouse"),
    *("remote, remote control | remote control", "keyboard | computer keyboard"),
    *("cell phone, mobile phone, phone, smartphone", "microwave", "oven", "toaster", "sink"),
    *("refrigerator, fridge", "book", "clock", "vase", "scissors", "teddy bear", "hair drier, hair dryer"),
    "toothbrush",
)

CONCEPTS = {concept.name: concept for concept in [*SCENES, *OBJECTS]}
PHRASES = tuple(
    dict.fromkeys([*EVERYDAY, *(text for each in CONCEPTS.values() for text in each.phrases + each.rivals)])
)

KINDS = {"animal": _split(_ANIMALS), "vehicle": _split(_VEHICLES)}
"""The detector's classes that each prove a broader concept."""
