"""Every table as a CSV file, with a data dictionary."""

import base64
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import pandas as pd

from lelantus import __version__
from lelantus.progress import Progress, part_of
from lelantus.results import raw
from lelantus.results.columns import ANSWER_PREFIX, LAYOUTS, SAMPLES, TABLES, Column, Columns
from lelantus.results.corpus import Entry
from lelantus.results.exports.delimited import heading_line, part_chunks, table_chunks
from lelantus.results.exports.folder import Folder
from lelantus.results.outcome import OUTCOME_TABLES
from lelantus.results.results import Results
from lelantus.session.queries import image_name
from lelantus.spreadsheet import write_csv


def export_csv(results: Results, folder: Folder, progress: Progress) -> None:
    entries = exported_entries(results)
    samples_file, layouts_file = folder.file("samples.csv"), folder.file("layouts.csv")
    questions = _questions(results)
    dictionary: dict[str, Columns] = {}
    described = TABLES | OUTCOME_TABLES | {"left_out_trials": TABLES["trials"]}
    for done, (name, columns) in enumerate(described.items()):
        progress(0.15 * done / len(described), f"Writing {name}.csv")
        table = _table(results, name)
        dictionary[name] = {
            each: columns.get(each) or _answer_column(table[each], questions) for each in table
        }
        whole = [each for each, (type, _) in dictionary[name].items() if type == "integer"]
        with folder.file(f"{name}.csv").open("wb") as file:
            file.writelines(table_chunks(table.astype(dict.fromkeys(whole, "Int64"))))
    extras = raw.extra_fields(entry.recording for entry in entries)
    samples = _write_parts(
        samples_file,
        entries,
        lambda entry: raw.sample_parts(entry, results.correction, extras),
        part_of(progress, 0.15, 0.75),
    )
    own_field = Column("number", "A field of the tracker's own, as it gave it")
    dictionary["samples"] = {name: SAMPLES.get(name, own_field) for name in samples}
    _write_parts(layouts_file, entries, raw.layout_parts, part_of(progress, 0.75, 1))
    dictionary["layouts"] = LAYOUTS
    rows = [(f"{name}.csv", each, *columns[each]) for name, columns in dictionary.items() for each in columns]
    write_csv(
        pd.DataFrame(rows, columns=["file", "column", "type", "meaning"]), folder.file("data_dictionary.csv")
    )
    _write_query_images(entries, set(results.queries["evidence"].dropna()), folder)
    folder.write_text("about.txt", about(results))


def _write_query_images(entries: list[Entry], evidence: set[str], folder: Folder) -> None:
    """Those of the exported queries. Each is named by its content, never by what a recording says."""
    jpegs = {
        base64.b64decode(event.data["jpeg"])
        for entry in entries
        for event in entry.recording.events(["image"])
    }
    for jpeg in jpegs:
        if any(image_name(jpeg) in asked for asked in evidence):
            folder.file(f"query-images/{image_name(jpeg)}").write_bytes(jpeg)


def exported_entries(results: Results) -> list[Entry]:
    people = results.participants
    return [results.corpus.entry(recording_id) for recording_id in people["recording"][people["analysed"]]]


def title(results: Results) -> str:
    return results.study.protocol.name if results.study else results.path.name


def about(results: Results) -> str:
    """What must travel with the data."""
    lines = [
        f"{title(results)}, exported by Lelantus {__version__}.",
        *results.notes,
        *(
            f"Amendment {number}, of {each.time:%Y-%m-%d}: {'; '.join(each.changes)}. Reason: {each.reason}"
            for number, each in enumerate(results.study.amendments() if results.study else (), 1)
        ),
        *(f"{problem.path.name}: {problem.cause}." for problem in results.problems),
        f"Gaze was read with these settings: {results.correction.model_dump_json()}",
    ]
    return "\n".join(lines) + "\n"


def _table(results: Results, name: str) -> pd.DataFrame:
    """Trials that do not count get a file of their own, so that nobody pools them by accident."""
    if name == "left_out_trials":
        return results.trials[~results.trials["analysed"]]
    if name in OUTCOME_TABLES:
        return getattr(results.outcome, name)
    return results.analysed_trials if name == "trials" else getattr(results, name)


def _questions(results: Results) -> dict[str, str]:
    protocols = [entry.place.protocol for entry in results.corpus.entries if entry.place]
    return {
        f"{ANSWER_PREFIX}{question.id}": question.text
        for protocol in protocols
        for _, questions in protocol.questionnaires
        for question in questions
    }


def _answer_column(answers: pd.Series, questions: dict[str, str]) -> Column:
    question = questions.get(str(answers.name), str(answers.name).removeprefix(ANSWER_PREFIX))
    return Column("number" if answers.dtype == float else "text", f"The answer to: {question}")


def _write_parts(
    path: Path, entries: Sequence[Entry], parts_of: Callable[[Entry], Iterable[raw.Part]], progress: Progress
) -> list[str]:
    """One recording is in memory at a time. Returns the headings."""
    headings: list[str] = []
    with path.open("wb") as file:
        for done, entry in enumerate(entries):
            for part in parts_of(entry):
                if not headings:
                    headings = [*part.labels, *part.numbers]
                    file.write(heading_line(headings))
                for chunk in part_chunks(part):
                    progress(done / len(entries), f"Writing {path.name}: {entry.participant}")
                    file.write(chunk)
    return headings
