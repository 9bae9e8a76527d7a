"""Takes a participant out of a study, and out of everything that was made from their recording."""

import re
import shutil
from pathlib import Path

from lelantus.collection import is_collection, publishing
from lelantus.collection.concepts.forgetting import erase_taught_from
from lelantus.errors import UserError
from lelantus.results.cache import CACHE_FOLDER, RESULTS_FOLDER, Cache
from lelantus.results.decisions import Decisions
from lelantus.search.weights import forget_weights_from
from lelantus.study import Study
from lelantus.study.enrolment import folded_code
from lelantus.study.locations import locate


def find_recording(study: Study, name: str) -> str:
    """The id of the one recording with this code or id. A file that cannot be opened goes by its name."""
    inventory = study.inventory()
    codes = {each.recording_id: each.recording_id for each in study.withdrawals.read()}
    for each in inventory.left_out:
        if each.cause in ("damaged", "in use") and (
            named := re.fullmatch(r"(.+)_([0-9a-f]{12})", each.path.stem)
        ):
            codes[named[2]] = named[1]
    codes |= {recording.header.id: recording.header.participant for recording in inventory.recordings}
    found = [
        recording_id
        for recording_id, code in codes.items()
        if folded_code(name) in (recording_id, folded_code(code))
    ]
    if len(found) > 1:
        raise UserError(f"Several recordings have the code {name}. Name one by its id: {' or '.join(found)}.")
    if not found:
        raise UserError(f"{study.path} has no participant with the code or recording id {name}.")
    return found[0]


def withdraw(study: Study, recording_id: str) -> bool:
    """Returns whether published annotations were erased. If it is interrupted, call it again."""
    decisions = Decisions(study.path)
    tainted = [each for each in decisions.publications.read() if recording_id in each.recordings]
    if tainted and not is_collection(study.collection_path):
        raise UserError(
            f"Annotations from this participant were published to {study.collection_path}, which cannot be "
            "reached, so nothing was deleted. Connect its disk, or correct the study's settings."
        )
    out_of_reach = study.withdraw(recording_id)
    Cache(study.path).forget(recording_id)
    _delete_pooled_results(study.path / RESULTS_FOLDER)
    decisions.forget(recording_id)
    if tainted:
        for collection in {study.collection_path, *(locate(study.path, each.collection) for each in tainted)}:
            if is_collection(collection):
                publishing.purge(collection, tainted[0].source)
        decisions.publications.remove(lambda each: True)
    if is_collection(study.collection_path):
        erase_taught_from(study.collection_path, recording_id)
        forget_weights_from(study.collection_path, recording_id)
    if out_of_reach:
        raise UserError(
            f"The participant is withdrawn, but the earlier backup folder {out_of_reach[0]} is out of reach. "
            f"Delete the file there whose name holds {recording_id}."
        )
    return bool(tainted)


def _delete_pooled_results(folder: Path) -> None:
    """Analyses, reports and figures may all hold something of the participant."""
    for path in folder.glob("*"):
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.name != CACHE_FOLDER:
            shutil.rmtree(path)
