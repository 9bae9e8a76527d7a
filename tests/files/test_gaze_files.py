import contextlib
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracker.errors import TrackerError
from tracker.files import read_gaze_file, read_recordings
from tracker.fixations import detect_fixations
from tracker.screen import Screen

PRO_LAB = """\
Recording timestamp|Sensor|Participant name|Recording name|Recording resolution height|\
Recording resolution width|Gaze point X|Gaze point Y|Validity left|Validity right
0||P1|R1|1000|2000||||
10000|Eye Tracker|P1|R1|1000|2000|500|250|Valid|Invalid
12000|Mouse|P1|R1|1000|2000||||
20000|Eye Tracker|P1|R1|1000|2000|||Invalid|Invalid
30000|Eye Tracker|P1|R1|1000|2000|1000|500|Valid|Valid
""".replace("|", "\t")
STUDIO_3 = """\
ParticipantName|RecordingResolution|RecordingTimestamp|StudioEvent|GazePointX (ADCSpx)|GazePointY (ADCSpx)|\
ValidityLeft|ValidityRight
P1|2000 x 1000|10||500|250|0|4
P1|2000 x 1000|12|ImageStart||||
P1|2000 x 1000|20||700|300|2|2
P1|2000 x 1000|30||1000|500|0|0
""".replace("|", "\t")
EYELINK = """\
** CONVERTED FROM p1.edf
MSG 1 GAZE_COORDS 0.00 0.00 1999.00 999.00
SAMPLES\tGAZE\tRIGHT\tRATE\t100.00
10\t500.0\t250.0\t900.0\t...
SBLINK R 20
20\t.\t.\t0.0\t...
SAMPLES\tGAZE\tLEFT\tRIGHT\tRATE\t100.00
30\t990.0\t500.0\t900.0\t1010.0\t500.0\t900.0\t.....
"""
GAZEPOINT = """\
MEDIA_NAME,TIME(2024/01/01 10:00:00.000),TIMETICK(f=10000000),BPOGX,BPOGY,BPOGV,
a,0.010,1,0.25,0.25,1,
a,0.020,2,0.25,0.25,0,
a,0.030,3,0.5,0.5,1,
"""
PLAIN = "t_ms,x_px,y_px\n10,500,250\n20,,\n30,1000,500\n"
GIVEN = Screen(width_px=2000, height_px=1000)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("gäze") / "export.dat"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def xdf(*streams):
    """Each stream is a name, a type, its channels' labels, and rows that begin with seconds."""

    def chunk(tag, content):
        return struct.pack("<BIH", 4, len(content) + 2, tag) + content

    data = b"XDF:" + chunk(1, b"<info><version>1.0</version></info>")
    for number, (name, kind, labels, rows) in enumerate(streams, start=1):
        channels = "".join(f"<channel><label>{label}</label></channel>" for label in labels)
        header = (
            f"<info><name>{name}</name><type>{kind}</type><channel_count>{len(labels)}</channel_count>"
            "<nominal_srate>600</nominal_srate><channel_format>double64</channel_format>"
            f"<desc><channels>{channels}</channels></desc></info>"
        )
        values = b"".join(struct.pack(f"<B{len(row)}d", 8, *row) for row in rows)
        data += chunk(2, struct.pack("<I", number) + header.encode())
        data += chunk(3, struct.pack("<IBI", number, 4, len(rows)) + values)
    return data


GAZE_ROWS = [(0.01, 0.25, 0.25), (0.02, np.nan, np.nan), (0.03, 0.5, 0.5)]
XDF = xdf(("amp", "EEG", ["Cz"], [(0.0, 1.0)]), ("eyes", "Gaze", ["x", "y"], GAZE_ROWS))


@pytest.mark.parametrize(
    ("content", "screen"),
    [
        (PRO_LAB, None),
        (PRO_LAB, Screen(width_px=640, height_px=480)),
        (STUDIO_3, None),
        (EYELINK, None),
        (EYELINK.replace("\n", "\r\n") + "40\t99", None),
        (GAZEPOINT, GIVEN),
        (GAZEPOINT.replace("a,0.020", " a ,0.020") + "Total,0.06,6,1,1,2,\n", GIVEN),
        (STUDIO_3.replace("\t0", "\t0.0"), None),
        (PRO_LAB.replace("1000\t2000", "1,000\t2,000").replace("250", "250.0"), None),
        (XDF, GIVEN),
        (PLAIN, GIVEN),
        (PLAIN.replace(",,", ",0,0"), GIVEN),
        ("Gaze of P1\n\nY_PX;X_PX;T_MS\n500,0;1.000,0;30\n;;\n;;20\n250,0;500,0;10\n", GIVEN),
        ("t_ms,raw_ms,x,y\n10,1,0.25,0.25\n20,2,,\n30,3,0.5,0.5\n", GIVEN),
    ],
    ids=lambda value: str(value)[:12],
)
def test_every_format_gives_the_same_gaze(saved, content, screen):
    file = read_gaze_file(saved(content), screen)
    assert (file.screen.width_px, file.screen.height_px) == (2000, 1000)
    assert file.samples["t_ms"] == pytest.approx([10, 20, 30])
    for axis in "xy":
        assert file.samples[axis] == pytest.approx([0.25, np.nan, 0.5], nan_ok=True)


def rows(times_ms, position="500,250"):
    return "".join(f"{t_ms},{position}\n" for t_ms in times_ms)


HEADER = "t_ms,x_px,y_px\n"


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (PRO_LAB + PRO_LAB.replace("P1", "P2"), ["P1 R1", "P2 R1"]),
        (2 * (HEADER + rows(range(0, 500, 10))), ["part 1", "part 2"]),
        (xdf(*[("eyes", "Gaze", ["x", "y"], GAZE_ROWS)] * 2), ["eyes", "eyes (2)"]),
    ],
    ids=["participants", "joined files", "streams"],
)
def test_recordings_are_never_run_together(saved, content, names):
    path = saved(content)
    assert [each.recording for each in read_recordings(path)] == names
    assert read_gaze_file(path, recording=names[1]).recording == names[1]
    with pytest.raises(TrackerError, match="2 recordings"):
        read_gaze_file(path)


def test_a_stray_timestamp_is_left_out_with_a_note(saved):
    file = read_gaze_file(saved(HEADER + rows([5000, 5010, 0, 5030, 5040])))
    assert file.samples["t_ms"].tolist() == [5000, 5010, 5030, 5040]
    assert any("Left out 1" in note for note in file.notes)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (STUDIO_3.split("P1")[0], "no gaze samples"),
        (PRO_LAB.replace("\tValid\tValid", "\tGood\tValid"), "line 6: validity is 'Good'"),
        (PRO_LAB.replace("2000\t", "2,000\t"), "thousands separators"),
        (HEADER, "no gaze samples"),
        (rows(range(5)), "header t_ms,x_px,y_px"),
        (HEADER + "10,500,5,250,5\n", "line 2: it has more cells"),
        (PLAIN + "40,left,1\n", "line 5: x_px is 'left'"),
        (PLAIN + ",1,1\n", "line 5: gaze has no time"),
        (HEADER + rows(np.arange(20) / 60), "not seconds"),
        (HEADER + rows(range(0, 200_000, 2000)), "in milliseconds"),
        (HEADER + rows(range(0, 200, 10), "0.4,0.6"), "screen fractions"),
        (HEADER + rows(np.random.default_rng(0).permutation(500) * 10), "not in order of time"),
        (EYELINK.replace("GAZE\t", "HREF\t"), "HREF samples"),
        (EYELINK.split("SAMPLES")[0], "no block of samples"),
        (PRO_LAB.replace("Sensor", "Gaze point 3D X"), "scene camera"),
        (xdf(("pupil_capture", "Gaze", ["norm_pos_x", "norm_pos_y"], GAZE_ROWS)), "scene camera"),
        (b"SR_RESEARCH_1000FILE\n", "edf2asc"),
        (b"PK\x03\x04", "spreadsheet"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_refusals_name_the_cause(saved, content, cause):
    with pytest.raises(TrackerError, match=cause):
        read_gaze_file(saved(content))


def test_a_missing_file(tmp_path):
    with pytest.raises(TrackerError, match="Cannot read"):
        read_gaze_file(tmp_path / "absent.csv")


@settings(max_examples=200)
@given(
    st.sampled_from([*map(str.encode, [PRO_LAB, STUDIO_3, EYELINK, GAZEPOINT, PLAIN]), XDF]),
    st.lists(
        st.tuples(
            st.integers(0, 900),
            st.integers(0, 30),
            st.sampled_from([b"", b"\n", b"\t", b",", b'"', b"-", b"inf", b"1e999", b"0", b"\xff", b"\0"]),
        ),
        max_size=3,
    ),
)
def test_a_damaged_file_is_read_or_refused(saved, content, edits):
    for position, length, insert in edits:
        position %= len(content) + 1
        content = content[:position] + insert + content[position + length :]
    with contextlib.suppress(TrackerError):
        for each in read_recordings(saved(content)):
            assert (np.diff(each.samples["t_ms"]) >= 0).all()
            assert np.isfinite(detect_fixations(each.samples, each.screen)["x"]).all()


@pytest.mark.parametrize(
    ("name", "count", "size_px", "first"),
    [
        ("tobii_prolab/export.tsv", 4860, (1920, 1080), (203, 783, 314)),
        ("tobii_studio/all_data_2stimuli.tsv", 1231, (1280, 1024), (18, 640, 269)),
        ("tobii_studio/P63-All-Data.tsv", 8, (1280, 1024), (606995, np.nan, np.nan)),
        ("tobii_sdk/analytics_sdk.tsv", 1206, (1920, 1080), (0, 905.7, 515.2)),
        ("eyelink/binocular.asc", 368, (1920, 1080), (1408660, 962.4, 540.15)),
        ("eyelink/monocular.asc", 297, (1920, 1080), (643197, np.nan, np.nan)),
        ("gazepoint/all_gaze.csv", 1165, (1920, 1080), (0, 870.0, 612.5)),
        ("gazepoint/pyopengaze.tsv", 312, (1920, 1080), (712770.87, 1118.4, 458.9)),
    ],
)
def test_real_exports(public_data, name, count, size_px, first):
    file = read_gaze_file(public_data("gaze/vendor") / name)
    assert (len(file.samples), file.screen.width_px, file.screen.height_px) == (count, *size_px)
    t_ms, x, y = file.samples[["t_ms", "x", "y"]][0]
    assert (t_ms, x * size_px[0], y * size_px[1]) == pytest.approx(first, abs=0.1, nan_ok=True)


def test_pro_lab_gives_the_whole_geometry(public_data):
    file = read_gaze_file(public_data("gaze/vendor") / "tobii_prolab/export.tsv")
    assert (file.screen.width_mm, file.screen.height_mm, file.screen.distance_mm) == (528, 297, 560)
    assert file.notes == ()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pupil/core_gaze_positions.csv", "scene camera"),
        ("pupil/invisible_gaze.csv", "scene camera"),
        ("tobii_studio/P62-Fixation-Data.tsv", "not gaze samples"),
        ("smi/begaze_events.txt", "not gaze samples"),
        ("gazepoint/opengaze_wire_log.txt", "API messages"),
        ("xdf/minimal.xdf", "no stream of type Gaze.*EEG"),
        ("xdf/empty_streams.xdf", "no stream of type Gaze"),
    ],
)
def test_real_files_without_screen_gaze(public_data, name, cause):
    with pytest.raises(TrackerError, match=cause):
        read_gaze_file(public_data("gaze/vendor") / name)


def test_our_own_export_keeps_the_resolution_of_its_screen(tmp_path):
    rows = "".join(f"{t_ms},{t_ms},0.5,0.45,800,450\n" for t_ms in range(0, 500, 10))
    (tmp_path / "samples.csv").write_text(f"t_ms,raw_ms,x,y,x_px,y_px\n{rows}")
    screen = read_gaze_file(tmp_path / "samples.csv").screen
    assert (screen.width_px, screen.height_px) == (1600, 1000)


@pytest.mark.filterwarnings("error")
def test_our_own_export_of_lost_gaze_gives_no_warning(saved):
    file = read_gaze_file(saved("t_ms,raw_ms,x,y,x_px,y_px\n0,0,,,,\n10,10,,,,\n"))
    assert np.isnan(file.samples["x"]).all()
