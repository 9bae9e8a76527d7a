from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lelantus.cli.app import app
from lelantus.cli.commands.shots import CollectionPath, open_collection, shot_record
from lelantus.cli.output import AsJson, print_json, print_table, say
from lelantus.errors import UserError

if TYPE_CHECKING:
    from lelantus.collection import Collection
    from lelantus.search import SearchSettings

_SWITCHES = (
    "all-text, embeddings, fusion, matched-concepts, person-x and temporal are on by default; "
    "context-analysis, pseudo-feedback and stacking are off."
)


class Group(str, Enum):
    video = "video"
    story = "story"


def _repeatable(name: str, metavar: str, meaning: str, panel: str = "What to look for") -> Any:
    return typer.Option(
        name, metavar=metavar, help=f"{meaning} Repeat it for several.", rich_help_panel=panel
    )


On = Annotated[list[str] | None, _repeatable("--on", "SWITCH", _SWITCHES, "How to rank")]
Off = Annotated[list[str] | None, _repeatable("--off", "SWITCH", "Turn a switch off.", "How to rank")]
Translate = Annotated[
    list[str] | None,
    _repeatable("--translate", "MODEL", "Translate keywords with it. For T5, MODEL:LANGUAGE.", "How to rank"),
]


def settings_from(
    on: list[str] | None, off: list[str] | None, translate: list[str] | None
) -> "SearchSettings":
    from lelantus.search import SearchSettings

    known = [name for name, field in SearchSettings.model_fields.items() if field.annotation is bool]
    switches: dict[str, Any] = {}
    for value, given in ((True, on), (False, off)):
        for name in ",".join(given).split(",") if given else ():
            field = name.strip().lower().replace("-", "_")
            if field not in known:
                raise UserError(f"There is no switch {name!r}. {_SWITCHES}")
            if switches.setdefault(field, value) != value:
                raise UserError(f"{name} cannot be both on and off.")
    return SearchSettings(**switches, translation_models=tuple(translate or ()))


@app.command()
def search(
    path: CollectionPath,
    text: Annotated[
        str | None, typer.Argument(help='Words, a "phrase in quotation marks", or: a horse, then a map.')
    ] = None,
    like: Annotated[
        list[str] | None, _repeatable("--like", "SHOT", "Find shots that look like this one.")
    ] = None,
    image: Annotated[
        list[Path] | None, _repeatable("--image", "FILE", "Find shots that look like this picture.")
    ] = None,
    face: Annotated[
        list[str] | None, _repeatable("--face", "SHOT", "Find the person whose face is largest in this shot.")
    ] = None,
    keyword: Annotated[
        list[str] | None, _repeatable("--keyword", "WORDS", "More words, in any language, for the text only.")
    ] = None,
    relevant: Annotated[
        list[str] | None, _repeatable("--relevant", "SHOT", "Feedback: more like this. It is left out.")
    ] = None,
    not_relevant: Annotated[
        list[str] | None, _repeatable("--not-relevant", "SHOT", "Feedback: fewer like this. It is left out.")
    ] = None,
    filters: Annotated[
        list[str] | None,
        _repeatable("--filter", "FILTER", "Such as outdoor, zoom-in or 'not anchor': see concepts list."),
    ] = None,
    exclude: Annotated[
        list[str] | None, _repeatable("--exclude", "SHOT", "Leave out this shot, or all of this file.")
    ] = None,
    topic: Annotated[
        bool, typer.Option("--topic", help="TEXT is a topic's sentence: draw keywords from it.")
    ] = False,
    mpeg7: Annotated[
        bool,
        typer.Option(
            "--mpeg7",
            help="Search as in the gaze paper: no embeddings, no fusion.",
            rich_help_panel="How to rank",
        ),
    ] = False,
    on: On = None,
    off: Off = None,
    translate: Translate = None,
    group_by: Annotated[
        Group | None, typer.Option(case_sensitive=False, help="Gather the results, best group first.")
    ] = None,
    why: Annotated[bool, typer.Option("--why", help="Give the parts of each score.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most results to give.")] = 100,
    as_json: AsJson = False,
) -> None:
    """Search a collection by any mix of words, shots, pictures, faces and filters. The best comes first.

    moment_s is the time in the video at which the words are spoken.
    """
    from lelantus.search import Request, Searcher

    if text is None and not any((like, image, face, keyword, relevant, filters)):
        raise UserError(
            "Give something to search by, such as TEXT, --like SHOT, --image FILE or --filter NAME."
        )
    settings = settings_from(on, [*(off or ()), *(["embeddings", "fusion"] if mpeg7 else ())], translate)
    with open_collection(path) as collection:
        searcher = Searcher(collection, settings)
        asked = searcher.topic_request(text) if topic and text else Request(text=text or "")
        feedback = dict.fromkeys(_shots(collection, not_relevant), -1.0)
        feedback |= dict.fromkeys(_shots(collection, relevant), 1.0)
        left_out = (shot for name in exclude or () for shot in collection.resolve(name) or [name])
        ranking = searcher.search(
            Request(
                text=asked.text,
                keywords=(*asked.keywords, *(keyword or ())),
                shots=_shots(collection, like),
                images=tuple(image or ()),
                faces=_shots(collection, face),
                feedback=feedback,
                filters=tuple(filters or ()),
                exclude=frozenset([*feedback, *left_out]),
                group_by=group_by.value if group_by else None,
                limit=limit,
            )
        )
        records = [
            shot_record(shot)
            | {"score": score, "moment_s": ranking.moments_s.get(shot.id)}
            | ({"group": ranking.groups[shot.id]} if group_by else {})
            | ({"why": dict(ranking.why(shot.id))} if why else {})
            for shot, score in zip(collection.shots(ranking.shot_ids), ranking.scores, strict=True)
        ]
    if ranking.note:
        say(ranking.note)
    if why and ranking.query_class:
        say(f"Query class: {ranking.query_class}.")
    if as_json:
        print_json(records)
    elif records:
        print_table(list(records[0]), [[_cell(value) for value in record.values()] for record in records])


def _shots(collection: "Collection", names: list[str] | None) -> tuple[str, ...]:
    """A file's name stands for its shot, if it has only one."""
    shots = []
    for name in names or ():
        named = collection.resolve(name) or [name]
        if len(named) > 1:
            raise UserError(f"{name} has {len(named)} shots. Give one of them, such as {named[0]}.")
        shots += named
    return tuple(shots)


def _cell(value: object) -> object:
    if isinstance(value, dict):
        return "\n".join(f"{part:+.2f} {label}" for label, part in value.items())
    return "" if value is None else value
