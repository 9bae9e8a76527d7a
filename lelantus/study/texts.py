"""What participants read, unless the study has its own words."""

CONSENT = """\
In this study you will search a video collection while an eye tracker measures where you look on the screen.

We store where you look, the size of your pupils and the position of your eyes, along with what you type, \
click and answer. No picture or video of you is stored. The record is kept under a code, without your name, \
and is used for research.

Taking part is voluntary. You may stop at any time without giving a reason. To have your record deleted, \
now or later, give your code to the experimenter.

By going on, you agree to take part and to have your gaze and actions stored."""

FLASHING = (
    "Part of this study can show pictures that change several times a second. Do not take part if you have "
    "had a seizure, or if flashing light has ever made you unwell."
)
"""Added to any study's consent, for a participant who will meet RSVP."""

INSTRUCTIONS = """\
You will be given search topics, one at a time. For each, find as many matching shots as you can before the \
time runs out, and submit them to your basket. If you submit a shot by mistake, you can take it out again.

Sit comfortably, and try to stay in the same position. Look at the screen as you normally would."""

TUTORIAL = "This is practice, and does not count. Search for anything you like, and submit a few shots."

LESSONS = [
    ("Type, then Enter", "Search for what the shots show or say", "text_search"),
    ("+ under a picture", "Submit the shot. Click it in the basket to take it out", None),
    ("Click a picture", "Find shots that look like it", "similar"),
    ("More", "Find shots like those in your basket", "feedback"),
    ("Filters", "Keep only some kinds of shot, such as outdoor ones", "filters"),
    ("Rapid", "Go through the results quickly, by keyboard", "rapid_browsing"),
    ("The top row", "Suggestions, which you can submit too", "gaze_strip"),
    ("The arrow at the top", "Go back", None),
    ("?", "List all the keys", None),
]
"""What the practice page teaches: what to use, what it does, and the feature that offers it."""

THANKS = "That was all. Thank you for taking part. Please tell the experimenter that you have finished."

SUGGESTED_QUESTIONS: dict[str, list[dict[str, object]]] = {
    "before": [
        {"id": "experience", "text": "How often do you search for videos?", "low": "Never", "high": "Daily"},
        {
            "id": "vision",
            "text": "Are you wearing glasses or contact lenses now?",
            "kind": "choice",
            "choices": ["Neither", "Glasses", "Contact lenses"],
        },
    ],
    "after_topic": [
        {"id": "difficulty", "text": "How hard was this topic?", "low": "Very easy", "high": "Very hard"},
        {
            "id": "success",
            "text": "How satisfied are you with what you found?",
            "low": "Not at all",
            "high": "Fully",
        },
    ],
    "end": [
        {"id": "ease", "text": "How easy was the system to use?", "low": "Very hard", "high": "Very easy"},
        {
            "id": "comments",
            "text": "Is there anything you would like to add?",
            "kind": "text",
            "required": False,
        },
    ],
}
