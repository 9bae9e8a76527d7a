"""`lelantus fixations`: fixations from another program's gaze file."""

import csv
import re
import sys
from enum import Enum
from pathlib import Path
from typing import Annotated, Any

import typer

from lelantus.cli.app import app
from lelantus.cli.output import say
from lelantus.errors import UserError


class Method(str, Enum):
    adaptive = "adaptive"
    ivt = "ivt"
    idt = "idt"


@app.command()
def fixations(
    file: Annotated[
        Path,
        typer.Argument(help="A Tobii export, EyeLink ASC, Gazepoint CSV, XDF, or a CSV of t_ms,x_px,y_px."),
    ],
    screen_px: Annotated[
        str | None, typer.Option(metavar="WxH", help="The screen's resolution, if the file does not say.")
    ] = None,
    screen_mm: Annotated[
        str | None, typer.Option(metavar="WxH", help="The screen's size, if the file does not say.")
    ] = None,
    distance_mm: Annotated[
        float | None, typer.Option(help="From the eyes to the screen, if the file does not say.")
    ] = None,
    method: Annotated[
        Method, typer.Option(case_sensitive=False, help="Adaptive follows the tracker's rate and noise.")
    ] = Method.adaptive,
    min_duration_ms: Annotated[float | None, typer.Option(help="Drop fixations shorter than this.")] = None,
    velocity_deg_s: Annotated[float | None, typer.Option(help="The threshold of --method ivt.")] = None,
    dispersion_deg: Annotated[float | None, typer.Option(help="The threshold of --method idt.")] = None,
    recording: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this recording, of a file that holds several.")
    ] = None,
) -> None:
    """Find the fixations in a gaze file, and print them as CSV."""
    for option, value, owner in (
        ("velocity-deg-s", velocity_deg_s, "ivt"),
        ("dispersion-deg", dispersion_deg, "idt"),
    ):
        if value is not None and method != owner:
            raise UserError(f"--{option} has no effect on the {method.value} method. Add --method {owner}.")
    sizes = _size("px", screen_px) | _size("mm", screen_mm)

    import numpy as np

    from lelantus.spreadsheet import as_text
    from tracker.files import read_gaze_file, read_recordings
    from tracker.fixations import DetectorSettings, detect_fixations
    from tracker.screen import Screen

    screen = _checked(Screen, **sizes, distance_mm=distance_mm)
    if min(screen.distance_mm, screen.width_mm + screen.height_mm) < 130:
        raise UserError("The screen's size or distance is too small. Give both in millimetres.")
    settings = _checked(
        DetectorSettings,
        method=method.value,
        min_duration_ms=min_duration_ms,
        velocity_deg_s=velocity_deg_s,
        dispersion_deg=dispersion_deg,
    )
    recordings = [read_gaze_file(file, screen, recording)] if recording else read_recordings(file, screen)
    several = len(recordings) > 1
    for note in dict.fromkeys(note for each in recordings for note in each.notes):
        say(note)
    if several:
        say(f"{file} holds {len(recordings)} recordings. The last column tells them apart.")
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["onset_ms", "offset_ms", "x_px", "y_px", "duration_ms", *["recording"] * several])
    for each in recordings:
        found = detect_fixations(each.samples, each.screen, settings)
        label = [as_text(each.recording)] * several
        width_px, height_px = each.screen.width_px, each.screen.height_px
        writer.writerows(
            [
                f"{on:.3f}",
                f"{off:.3f}",
                f"{x * width_px:.2f}",
                f"{y * height_px:.2f}",
                f"{off - on:.3f}",
                *label,
            ]
            for on, off, x, y in found.tolist()
        )
        lost = np.isnan(each.samples["x"]).mean()
        say(
            f"{each.recording if several else each.format}: "
            f"{len(found)} fixations in {len(each.samples)} samples, {lost:.0%} of them without gaze."
        )


def _size(unit: str, text: str | None) -> dict[str, float]:
    if text is None:
        return {}
    size = re.fullmatch(r"\s*(\d+(?:[.,]\d+)?)\s*[xX×]\s*(\d+(?:[.,]\d+)?)\s*", text)
    if not size:
        example = "1920x1080" if unit == "px" else "531x299"
        raise UserError(f"--screen-{unit} is {text!r}. Give the width and height, such as {example}.")
    width, height = (float(number.replace(",", ".")) for number in size.groups())
    return {f"width_{unit}": width, f"height_{unit}": height}


def _checked(model: Any, **options: object) -> Any:
    """The model from the options that were given."""
    from pydantic import ValidationError

    try:
        return model(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        problem = error.errors()[0]
        option = re.sub("width|height", "screen", str(problem["loc"][0])).replace("_", "-")
        raise UserError(f"--{option}: {problem['msg']}.") from error
