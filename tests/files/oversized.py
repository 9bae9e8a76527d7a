"""Run by test_limits.py: puts large and awkward files through the readers, under a cap on memory and time."""

import json
import resource
import struct
import sys
import zlib
from pathlib import Path

from lelantus import querylog
from lelantus.collection import pictures, reference, subtitles
from lelantus.collection.attaching import read_captions
from lelantus.errors import EXPECTED_ERRORS
from lelantus.study import protocol_file, topics, trec_files
from lelantus.study.judgements import read_qrels
from lelantus.study.runs import read_run
from tracker import textfiles
from tracker.files import read_recordings, xdf
from tracker.files.recordings import MAX_PARTS

MEMORY_BYTES, CPU_S = 600 * 1024**2, 40
GAZE = b"t_ms,x_px,y_px"


def read_log(path):
    return querylog.log_tables(querylog.read_log(path), path)


def read_topics(path):
    return topics.read_topics(path, None, path.parent)


def png(width, height):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(b"\0")) + chunk(b"IEND")


def repeated(line, count):
    return b"".join(line % number for number in range(count))


SIZES = {
    "gaze": (read_recordings, textfiles.MAX_TEXT_BYTES, GAZE),
    "XDF": (read_recordings, xdf.MAX_BYTES, b"XDF:"),
    "query log": (read_log, querylog.MAX_BYTES, b""),
    "captions": (read_captions, textfiles.MAX_TEXT_BYTES, b""),
    "subtitles": (subtitles.read_subtitles, subtitles.MAX_SUBTITLE_BYTES, b""),
    "reference": (lambda path: reference.ShotReference(path).shots_of(path), reference.MAX_FILE_BYTES, b""),
    "qrels": (read_qrels, trec_files.MAX_BYTES, b""),
    "run": (read_run, trec_files.MAX_BYTES, b""),
    "topics": (read_topics, topics.MAX_BYTES, b""),
    "study.toml": (protocol_file.read_protocol, protocol_file.MAX_BYTES, b""),
}
ENTITIES = repeated(b"<!ENTITY e%d 'x'>", 1) + b"".join(
    b"<!ENTITY e%d '%s'>" % (number + 1, b"&e%d;" % number * 10) for number in range(9)
)
CONTENTS = {
    "the largest log": (read_log, lambda: b"query,time\n" + repeated(b"car,%d\n", querylog.MAX_ROWS)),
    "a log of one row more": (read_log, lambda: b"query\n" + b"a\n" * (querylog.MAX_ROWS + 1)),
    "a spreadsheet's empty rows": (read_log, lambda: b"query,user\ncar,a\n" + b",\n" * 300_000),
    "too many lines": (read_recordings, lambda: GAZE + b"\n" * (textfiles.MAX_LINES + 1)),
    "one endless line": (read_log, lambda: b"query\n" + b"a" * 5_000_000),
    "a wide header": (read_log, lambda: b"query" + repeated(b",c%d", 15_000) + b"\na" * 100_000),
    "a wide header of gaze": (read_recordings, lambda: GAZE + b"," * 100_000 + b"\n1,2,3" * 100_000),
    "a wide matrix": (read_recordings, lambda: (b"1," * 30_000 + b"\n") * 100),
    "one heading over and over": (read_recordings, lambda: (b"FPOGX " * 20_000 + b"\n") * 5),
    "a recording a row": (
        read_recordings,
        lambda: GAZE + b",subject" + repeated(b"\n1,2,3,%d", MAX_PARTS + 1),
    ),
    "a block a row": (read_recordings, lambda: b"SAMPLES GAZE LEFT\n1 2 3 4\n" * (MAX_PARTS + 1)),
    "expanding entities": (read_run, lambda: b"<!DOCTYPE a [%s]><a>&e9;</a>" % ENTITIES),
    "nested lists": (protocol_file.read_protocol, lambda: b"a = " + b"[" * 100_000),
    "a vast image": (pictures.read_picture, lambda: png(13_000, 13_000)),
}


def outcome(read, path):
    try:
        read(path)
    except EXPECTED_ERRORS as error:
        return str(error)
    except (MemoryError, RecursionError) as error:
        return repr(error)
    return "read"


def main(folder):
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_S, CPU_S))
    path, outcomes = folder / "input.csv", {}
    for name, (read, limit, start) in SIZES.items():
        with path.open("wb") as file:
            file.write(start)
            file.truncate(limit + 1)  # A hole, which takes no room on the disk.
        outcomes[name] = outcome(read, path)
    for name, (read, content) in CONTENTS.items():
        path.write_bytes(content())
        outcomes[name] = outcome(read, path)
    print(json.dumps(outcomes))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
