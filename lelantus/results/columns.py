"""Every table's columns, with their types and meanings. Exports take their data dictionary from here."""

from typing import Literal, NamedTuple, get_args

from analysis.tables import SUBSESSION_COLUMNS, VIEW_COLUMNS
from lelantus.session.queries import QueryType
from tracker.samples import SAMPLE_FIELDS

Type = Literal["text", "integer", "number", "boolean"]


class Column(NamedTuple):
    type: Type
    meaning: str


Columns = dict[str, Column]


def typed(type: Type, /, **meanings: str) -> Columns:
    return {name: Column(type, meaning) for name, meaning in meanings.items()}


def _borrowed(meanings: dict[str, str], type: Type, *names: str) -> Columns:
    return {name: Column(type, meanings[name]) for name in names}


RECORDING = typed(
    "text", recording="The recording's unique id", participant=SUBSESSION_COLUMNS["participant"]
)
TRIAL = typed("text", trial="The recording's id and the trial's number; missing outside trials")
CONTEXT = (
    RECORDING
    | TRIAL
    | typed(
        "text",
        topic=SUBSESSION_COLUMNS["topic"],
        condition="The condition that the trial ran under",
        data_kind="real, mouse, replay or simulated; only real is evidence of where a person looked",
    )
)
"""The leading columns of every table whose rows lie in a trial."""

SUBSESSION = _borrowed(SUBSESSION_COLUMNS, "text", "subsession")
SHOT = _borrowed(VIEW_COLUMNS, "text", "shot")
QUERY_NUMBER = typed("integer", query_number="The query's number, unique within the recording")
RANK = typed("integer", rank="The place in the query's results, from 1")
ROLE = typed("text", role="result, neighbour, basket, example, player, suggestion or correction")
TIME = typed("number", t_ms="When it happened, on the recording's clock")
MOMENT = typed(
    "number",
    onset_ms="When it began, on the recording's clock",
    offset_ms="When it ended",
    duration_ms="offset_ms minus onset_ms",
)
PLACE = typed(
    "number",
    x="Fraction of the screen's width from the left",
    y="Fraction of the screen's height from the top",
)
PIXELS = typed("number", x_px="x in the screen's own pixels", y_px="y in the screen's own pixels")
GRID = typed("integer", row="The tile's row in the whole grid, from 1", column="Its column, from 1")
FOOTAGE = (
    _borrowed(VIEW_COLUMNS, "text", "video")
    | typed("text", video_file="Where that video was on the machine that recorded")
    | typed("number", start_s="The shot's start in its video", end_s="Its end")
)
STREAM_QUALITY = typed("integer", samples="Gaze samples received") | typed(
    "number",
    data_loss="Share of the expected samples that were invalid or never came",
    effective_rate_hz="Valid samples a second",
    rms_s2s_deg="Sample-to-sample noise in degrees: the median over 200 ms windows",
)

DERIVED: dict[str, Columns] = {
    "participants": typed(
        "text",
        started="When the recording began",
        data_kind=CONTEXT["data_kind"].meaning,
        tracker="The gaze source",
        software_version="The version of Lelantus that recorded",
        ending="finished, or stopped by the participant; missing if interrupted, and in free search",
    )
    | typed("number", rate_hz="The tracker's nominal rate", duration_ms="Time recorded, over all runs")
    | typed("integer", runs="Stretches of recording; more than 1 after an interruption")
    | typed("boolean", closed="False after a crash, or for a file that was copied while it was recorded"),
    "trials": typed(
        "text",
        topic=CONTEXT["topic"].meaning,
        condition=CONTEXT["condition"].meaning,
        data_kind=CONTEXT["data_kind"].meaning,
        topic_text="The topic as the participant read it",
    )
    | typed(
        "integer",
        trial_number="The trial's number within its recording",
        order="Its place among the participant's trials, from 1; missing for a tutorial",
    )
    | typed(
        "boolean",
        tutorial="Practice, which is left out by default",
        finished="It ran its full time, or was free search that was closed",
    )
    | typed(
        "text",
        end_reason="time, skipped or stopped; missing if it was interrupted",
        override_reason="Why the experimenter went on after the validation in force had failed",
    )
    | typed(
        "number",
        start_ms="When it began, on the recording's clock",
        end_ms="When it ended",
        duration_ms="Time spent searching, without pauses",
        first_submission_ms="Searching time until the first of the submissions that stand",
    )
    | typed(
        "integer",
        queries="Queries made, of any type, without the browsing that opens a trial",
        text_queries="Those that were typed",
        shots_shown="Different shots that were on screen as results or neighbours",
        shots_fixated="Those with a look that counts",
        shots_submitted="Shots in the basket at the end",
        fixations="Fixations detected",
    )
    | typed("number", dwell_ms="Total duration of the looks that count")
    | STREAM_QUALITY
    | typed(
        "number",
        accuracy_deg="Mean error in degrees of the last full validation, or of a worse drift check",
    ),
    "queries": SUBSESSION
    | QUERY_NUMBER
    | TIME
    | typed(
        "text",
        type=", ".join(get_args(QueryType)),
        query="The text typed, or the name of a best-of set",
        shot="The example shot, for the types that have one",
        evidence="JSON: all that was looked for, such as words, images and feedback. Missing if not ranked",
        filters="The filters that narrowed it, with semicolons",
        group_by="video or story, if the results were grouped",
    )
    | typed("boolean", hide_seen="Shots that had been on view were left out")
    | typed("integer", result_count="Results returned; missing if they were never shown")
    | typed("number", duration_ms="Time that they were on view"),
    "rankings": QUERY_NUMBER | RANK | SHOT,
    "subsessions": SUBSESSION
    | _borrowed(SUBSESSION_COLUMNS, "text", "query")
    | _borrowed(SUBSESSION_COLUMNS, "number", "start_ms", "duration_ms"),
    "views": SUBSESSION
    | SHOT
    | _borrowed(VIEW_COLUMNS, "text", "video")
    | _borrowed(VIEW_COLUMNS, "integer", "rank")
    | _borrowed(VIEW_COLUMNS, "number", "visible_ms", "area_px")
    | typed("number", shown_ms="When it first came on screen, on the recording's clock")
    | typed("integer", fixation_count="Looks that count: those of the minimum duration or more")
    | _borrowed(VIEW_COLUMNS, "number", "dwell_ms", "longest_fixation_ms", "first_fixation_ms")
    | _borrowed(VIEW_COLUMNS, "integer", "revisits")
    | _borrowed(VIEW_COLUMNS, "number", "pupil_change", "sure_dwell_ms")
    | _borrowed(VIEW_COLUMNS, "integer", "aiming_count")
    | _borrowed(VIEW_COLUMNS, "number", "aiming_ms")
    | _borrowed(VIEW_COLUMNS, "boolean", "clicked", "played")
    | typed(
        "boolean",
        submitted="It was submitted in this subsession, and stayed in the basket as relevant",
        maybe="The same, but it stayed as a maybe, which an unchecked RSVP mark also does",
    ),
    "fixations": SUBSESSION
    | MOMENT
    | PLACE
    | PIXELS
    | typed("text", shot="The shot that was under it for longest; missing if none was")
    | ROLE,
    "looks": SUBSESSION
    | QUERY_NUMBER
    | SHOT
    | ROLE
    | RANK
    | GRID
    | MOMENT
    | typed(
        "boolean",
        counted="On a result or neighbour, not paced, and of the minimum duration or more",
        paced="On a frame of RSVP, where the stream and not the searcher set its length",
    )
    | typed("number", dwell_ms="duration_ms if the look counts, else 0; its sum is a shot's dwell")
    | typed(
        "boolean",
        pursuit="Gaze followed the tile while it scrolled",
        revisit="Gaze came back to this shot after leaving it, within the subsession",
        aiming="The look was close in time to a click or submission on its shot",
    )
    | typed(
        "number",
        picture_x="Where gaze first rested, as a fraction of the picture's width",
        picture_y="The same, of its height",
        page_x_px="The same point on the scrolling page, in logical pixels from its left",
        page_y_px="The same, from the top of the page",
        inside_chance="Chance that gaze was really inside the tile, given the tracker's measured error",
        pupil_change="Mean pupil size during the look over the trial's median, minus 1",
    ),
    "submissions": SUBSESSION
    | QUERY_NUMBER
    | SHOT
    | TIME
    | typed("number", search_ms="Searching time used by then")
    | typed("integer", position="Its place in the basket, from 1: by time, and the maybes after the rest")
    | typed("boolean", maybe="The searcher was unsure of it"),
    "actions": TIME
    | typed("text", kind="What happened: query, click, scroll, submit and so on")
    | SUBSESSION
    | QUERY_NUMBER
    | typed(
        "text",
        query="The text typed for that query",
        shot="The shot acted on",
        action="For a click, the tile's action; for a query, its type",
    )
    | PLACE
    | typed("number", scroll_px="The offset scrolled to")
    | typed("text", details="Whatever else was logged, as JSON"),
    "validations": TIME
    | typed("text", purpose="calibration or drift")
    | typed("boolean", passed="It met the study's limits")
    | typed("integer", points="Targets shown")
    | typed(
        "number",
        accuracy_deg="Mean error over the targets, in degrees",
        worst_accuracy_deg="The error at the worst target",
        rms_s2s_deg="Mean sample-to-sample noise, in degrees",
        std_deg="Mean spread of gaze at a target, in degrees",
        data_loss=STREAM_QUALITY["data_loss"].meaning,
        offset_x="Mean of gaze minus target, as a fraction of the screen's width",
        offset_y="The same, of its height",
    ),
    "gaps": MOMENT
    | typed("text", reason="A pause's reason, or tracker lost, storage failed or interruption")
    | typed("number", real_ms="Its length by the wall clock, which differs across an interruption"),
    "answers": TIME
    | typed("text", questionnaire="The questionnaire's name", question="The question's id")
    | typed("text", answer="The answer, as text")
    | typed("number", value="The answer, where it is a number"),
    "exposures": QUERY_NUMBER
    | SHOT
    | RANK
    | typed("integer", columns="Tiles in a row of the grid")
    | typed("number", visible_ms="Time there, weighted by the share on view", dwell_ms="Its dwell there"),
    "footage": SHOT | FOOTAGE,
}
"""What one recording gives, and the cache holds."""

_SELECTED = typed("boolean", excluded="The researcher left it out") | typed(
    "text", exclusion_reason="Their reason"
)
_ANALYSED = typed("boolean", analysed="Its rows are in the other tables")
ANSWER_PREFIX = "answer_"

ROW_TABLES = (
    *("queries", "rankings", "subsessions", "views", "fixations", "looks"),
    *("submissions", "actions", "validations", "gaps", "answers"),
)
TABLES: dict[str, Columns] = {
    "participants": RECORDING
    | typed("text", file="The recording's file")
    | DERIVED["participants"]
    | typed(
        "integer",
        trials_planned="Trials in the participant's plan, without tutorials",
        trials_finished="Those that ran their full time",
    )
    | typed(
        "number",
        accuracy_deg="Mean of their trials' accuracy_deg",
        data_loss="Mean of their trials' data_loss",
        rms_s2s_deg="Mean of their trials' rms_s2s_deg",
    )
    | _SELECTED
    | _ANALYSED,
    "trials": CONTEXT
    | DERIVED["trials"]
    | typed(
        "integer",
        relevant_submitted="Submitted shots that are judged relevant; missing with no judgements",
        unjudged_submitted="Submitted shots that have no judgement",
    )
    | typed(
        "number",
        unjudged_share="unjudged_submitted over shots_submitted",
        precision="relevant_submitted over shots_submitted",
        recall="relevant_submitted over all of the topic's relevant shots",
        average_precision="Of the basket, ranked in the order of submission",
    )
    | typed("integer", amendment="The protocol's amendment that the participant ran under; 0 is the original")
    | _SELECTED
    | _ANALYSED,
    **{name: CONTEXT | DERIVED[name] for name in ROW_TABLES},
    "shots": SHOT
    | FOOTAGE
    | typed(
        "integer",
        participants="People to whom it was shown",
        participants_fixated="Those who looked at it",
        rank="Its best place in any results",
    )
    | typed(
        "number",
        visible_ms="Total time on screen",
        first_fixation_ms="Median time from first being visible to the first look that counts",
    )
    | typed("integer", fixation_count="Looks that count")
    | typed("number", dwell_ms="Their total duration")
    | typed(
        "integer",
        revisits="Times that gaze came back to it",
        clicked="Trials in which it was the example of a query",
        played="Trials in which it was played",
        submitted="Trials that ended with it in the basket, other than as a maybe",
    ),
}
"""The tables of `Results`. Participants and trials also have a column for each question answered."""

SAMPLES = (
    RECORDING
    | typed("text", trial="The trial whose countdown was running; missing between trials and in pauses")
    | typed("number", **SAMPLE_FIELDS)
    | typed(
        "number",
        t_ms="Capture time, on the recording's clock",
        corrected_x="x minus the measured drift offset; only where that correction is on",
        corrected_y="The same for y",
    )
    | PIXELS
)

LAYOUTS = (
    RECORDING
    | TRIAL
    | typed("text", pane="The part of the window that holds the tile")
    | QUERY_NUMBER
    | SHOT
    | ROLE
    | RANK
    | typed(
        "number",
        t_ms="When the layout was painted, on the recording's clock",
        end_ms="When the next one replaced it",
        left_px="The tile's clipped rectangle, in the screen's own pixels, as x_px of a sample",
        top_px="Its top",
        width_px="Its width",
        height_px="Its height",
        visible_share="Share of the whole picture that was neither clipped nor covered",
        scroll_px="The pane's scroll offset, in logical pixels",
    )
)
