"""Topics from TRECVID's topic files, from lists and tables, and from labels."""

import difflib
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from xml.etree.ElementTree import Element

from lelantus.collection import Collection
from lelantus.errors import UserError
from lelantus.study.judgements import LABEL_COLUMNS, topic_id
from lelantus.study.protocol import MAX_TOPICS, Topic
from lelantus.study.trec_files import is_xml, open_trec_file, parse_xml
from tracker.textfiles import Columns, Header, TextFile

MAX_BYTES = 2 * 1024**2
ID_COLUMN: Columns = {"id": ("topic id", "num", "number", "topic")}
TEXT_COLUMN: Columns = {"text": ("description", "topic text", "task", "query")}
FURTHER_COLUMNS: Columns = {"keywords": ("keyword",), "examples": ("example", "example images", "images")}
_NUMBERED = re.compile(r'"?([\w.-]{0,40}?\d[\w-]{0,40})"?(\s*[\t,;|]\s*|[:.)]?\s+)(\S.*)')


@dataclass
class TopicFile:
    topics: list[Topic] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What the file holds that could not be used."""


def read_topics(path: Path, collection: Collection, pictures: Path) -> TopicFile:
    """A video example becomes the keyframe of its shot in the collection, saved in the folder `pictures`."""
    file = TextFile(path, MAX_BYTES)
    result = TopicFile()
    if is_xml(file):
        result = _from_xml(file, collection, pictures)
    elif header := _table_header(file):
        result.topics = _from_table(file, header)
    else:
        result.topics = _from_lines(file.text().lstrip("\ufeff"), path)
    if not 1 <= len(result.topics) <= MAX_TOPICS:
        raise UserError(f"{path} holds {len(result.topics)} topics. A study has from 1 to {MAX_TOPICS}.")
    seen: dict[str, Topic] = {}
    for topic in result.topics:
        if seen.setdefault(topic.id.casefold(), topic) != topic:
            raise UserError(f"{path} has two topics with the id {topic.id}. Give each its own.")
    result.topics = list(seen.values())
    return result


def split_keywords(text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(word.strip() for word in re.split("[;,|；，、،؛]", text) if word.strip()))


def free_id(taken: Iterable[str], prefix: str = "") -> str:
    used = {name.casefold() for name in taken}
    return next(f"{prefix}{n}" for n in itertools.count(1) if f"{prefix}{n}".casefold() not in used)


def read_labels(path: Path) -> dict[str, int]:
    """Each label with its number of rows, commonest first. Empty if it is no table of image and label."""
    file = open_trec_file(path)
    header = file.find_header(LABEL_COLUMNS)
    spellings: dict[str, str] = {}
    cells = file.table(header, ["label"])["label"].tolist() if header else []
    return dict(Counter(spellings.setdefault(topic_id(cell), cell) for cell in cells if cell).most_common())


def label_topics(path: Path, names: Sequence[str]) -> list[Topic]:
    """A topic for each of these labels."""
    labels = {topic_id(label): label for label in read_labels(path)}
    if not labels:
        raise UserError(f"{path} has no labels. It needs a header row with the columns image and label.")
    common = ", ".join(list(labels.values())[:8])
    if not names:
        raise UserError(f"Choose the labels of {path} to search for. Its commonest are: {common}.")
    topics = []
    for name in names:
        if topic_id(name) not in labels:
            close = ", ".join(labels[each] for each in difflib.get_close_matches(topic_id(name), labels))
            raise UserError(f"{path} has no label {name!r}. Try: {close or common}.")
        words = labels[topic_id(name)].replace("_", " ")
        topics.append(Topic(id=topic_id(name), text=f"Find shots of: {words}", keywords=(words,)))
    return list(dict.fromkeys(topics))


def _topic(key: str, text: str, where: str, examples: Sequence[Path] = (), keywords: str = "") -> Topic:
    if not key.strip() or not text.strip():
        raise UserError(f"{where}: a topic needs both an id and a text.")
    paths = tuple(dict.fromkeys(example.resolve().as_posix() for example in examples))
    return Topic(
        id="_".join(key.split()),
        text=" ".join(text.split()),
        examples=paths,
        keywords=split_keywords(keywords),
    )


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path's own raises for a name that is too long.


def _table_header(file: TextFile) -> Header | None:
    """A topic such as "a slide with charts, text" must not pass for one."""
    header = file.find_header(TEXT_COLUMN, {**ID_COLUMN, **FURTHER_COLUMNS})
    if header is None or "id" in header.names:
        return header
    is_first = not "".join(file.top[: header.line - 1]).strip()
    return header if is_first and all(len(each.split()) <= 2 for each in header.headings) else None


def _from_table(file: TextFile, header: Header) -> list[Topic]:
    topics: list[Topic] = []
    for line, row in file.table(header, ["id", "text", *FURTHER_COLUMNS]).iterrows():
        where, names = f"{file.path}, line {line}", re.split("[;|]", row.get("examples", ""))
        examples = [file.path.parent / name.strip().replace("\\", "/") for name in names if name.strip()]
        if lacking := [example for example in examples if not _is_file(example)]:
            raise UserError(
                f"{where}: there is no picture {lacking[0]}. Give its path from the file's folder."
            )
        key = row.get("id", str(len(topics) + 1))
        topics.append(_topic(key, row["text"], where, examples, row.get("keywords", "")))
    return topics


def _from_lines(text: str, path: Path) -> list[Topic]:
    """A topic a line, with or without ids. A title above lines with ids is passed over."""
    stripped = (line.strip("\ufeff \t,;") for line in text.splitlines())
    lines = {number: line for number, line in enumerate(stripped, 1) if line and not line.startswith("#")}
    numbered = {number: match for number, line in lines.items() if (match := _NUMBERED.fullmatch(line))}
    for number, line in lines.items():
        if "\t" in (numbered[number][3] if number in numbered else line):
            raise UserError(f"{path}, line {number}: its columns are unclear. Head two of them id and text.")
    if not numbered or 2 * len(numbered) < len(lines) or _are_quantities(list(numbered.values())):
        return [_topic(str(n), _unquoted(line), str(path)) for n, line in enumerate(lines.values(), 1)]
    for number in lines:
        if number not in numbered and number > min(numbered):
            raise UserError(
                f"{path}, line {number}: expected an id and then the topic, as in the lines above."
            )
    return [_topic(match[1], _unquoted(match[3]), f"{path}, line {n}") for n, match in numbered.items()]


def _are_quantities(matches: list[re.Match[str]]) -> bool:
    """Lines such as "3 people at a table" and "2 dogs". Small numbers are ids only where they count up."""
    if not all(re.fullmatch(r"[1-9]\d? ", match[1] + match[2]) for match in matches):
        return False
    numbers = [int(match[1]) for match in matches]
    return numbers != list(range(1, len(numbers) + 1))


def _unquoted(text: str) -> str:
    return text[1:-1].replace('""', '"') if re.fullmatch(r'"([^"]|"")*"', text) else text


def _from_xml(file: TextFile, collection: Collection, pictures: Path) -> TopicFile:
    path, root = file.path, parse_xml(file, "topic")
    result, missing = TopicFile(), []
    for element in root.iter("videoTopic"):
        examples = []
        for example in element:
            if example.tag not in ("imageExample", "videoExample"):
                continue
            name = PurePosixPath(example.get("src", "").replace("\\", "/")).name
            if example.tag == "imageExample":
                found = path.parent / name if _is_file(path.parent / name) else None
            else:
                found = _keyframe(name, example, collection, pictures)
            if found:
                examples.append(found)
            else:
                missing.append(name)
        description = element.find("textDescription")
        words = "" if description is None else description.get("text", description.text or "")
        where = f"{path}, topic {len(result.topics) + 1}"
        result.topics.append(_topic(element.get("num", ""), words, where, examples))
    if missing:
        result.notes.append(
            f"Examples left out: {len(missing)}, such as {missing[0]}. Pictures are looked for beside "
            f"{path.name}, and videos in the collection."
        )
    return result


def _keyframe(video: str, example: Element, collection: Collection, pictures: Path) -> Path | None:
    """Of the shot in the middle of the example, whose times read 03m32.120s."""
    times = [
        re.fullmatch(r"(?:(\d{1,9})h)?(\d{1,9})m(\d+\.?\d*)s", example.get(end, ""))
        for end in ("start", "stop")
    ]
    seconds = [int(time[1] or 0) * 3600 + int(time[2]) * 60 + float(time[3]) for time in times if time]
    if not seconds:
        return None
    for shot in collection.shots(collection.resolve(video) or collection.resolve(PurePosixPath(video).stem)):
        if shot.start_s <= sum(seconds) / len(seconds) < shot.end_s:
            picture = pictures / f"{shot.id}.jpg"
            picture.write_bytes(collection.keyframe_jpeg(shot.id))
            return picture
    return None
