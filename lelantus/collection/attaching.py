"""Attaching captions and subtitle files to videos, new or already there."""

from pathlib import Path

from lelantus.collection.names import Match, find_video, folded
from lelantus.collection.writer import Writer
from lelantus.errors import EXPECTED_ERRORS, UserError

CAPTION_COLUMNS = {
    "file": ["image", "video", "file name", "image name", "video name", "name", "path", "file path", "photo"],
    "caption": ["captions", "description", "text", "comment"],
}


def read_captions(path: Path) -> dict[str, list[str]]:
    """The captions of each name in a CSV file."""
    from tracker.textfiles import read_table

    table = read_table(path, CAPTION_COLUMNS)
    captions: dict[str, list[str]] = {}
    for line, name, caption in zip(
        table.index, table["file"].tolist(), table["caption"].tolist(), strict=True
    ):
        if caption and not name:
            raise UserError(f"{path}, line {line}: the caption has no file. Name one.")
        if name:
            captions.setdefault(name, []).extend([caption] if caption else [])
    return captions


def attach_captions(
    writer: Writer, path: Path, captions: dict[str, list[str]], ingested: list[Path], warnings: list[str]
) -> int:
    """How many videos' captions changed. A CSV replaces what one of the same name gave those videos."""
    folder, named_now = path.parent.resolve(), set(map(str, ingested))

    def preference(file: str) -> int:
        return 2 * (file in named_now) + Path(file).is_relative_to(folder)

    matches: dict[str, Match] = {}
    for name in captions:
        try:
            if match := find_video(writer.database, name, writer.shots, preference):
                matches[name] = match
        except UserError as error:
            warnings.append(f"{path}: {error}")
    # Beside cats/1.jpg, a row for dogs/1.jpg is about another file, even if only the first was ingested.
    closest = dict(sorted(matches.values()))
    by_video: dict[int, list[str]] = {}
    unused = []
    for name, lines in captions.items():
        match = matches.get(name)
        if match and (match.folders == closest[match.video] or "/" not in folded(name)):
            by_video.setdefault(match.video, []).extend(lines)
        else:
            unused.append(name)
    if unused:
        warnings.append(f"{path}: {len(unused)} of its names match no single file, such as {unused[0]}.")
    changed = 0
    for video, lines in by_video.items():
        changed += writer.set_description(video, "caption", path.name, lines)
        writer.commit_if_due()
    return changed


def attach_sidecars(writer: Writer, video: int, path: Path, sidecars: list[Path], warnings: list[str]) -> int:
    """How many changed. A source is the name's ending (.en.srt), which survives renaming the pair."""
    changed = 0
    for sidecar in sidecars:
        from lelantus.collection.subtitles import read_subtitles

        try:
            cues = read_subtitles(sidecar)
        except EXPECTED_ERRORS as error:
            warnings.append(str(error))
            continue
        if not cues:
            warnings.append(f"{sidecar} holds no subtitles.")
        changed += writer.set_speech(video, sidecar.name[len(path.stem) :].lower(), cues)
    return changed
