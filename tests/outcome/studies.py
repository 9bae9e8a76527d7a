"""Variations on the scripted study, and a reader for its report."""

import base64
from html.parser import HTMLParser

from defusedxml import ElementTree

from tests.results import scripted
from tests.study.making import make_study

TRICKY = ("=1+1", "<b>x</b>", "$x$", "_$\\frac$")


def beside(study, name="other", topics=("cats",), **changes):
    """An empty study on the same collection, with no judgements unless they are named."""
    topics = [each if isinstance(each, dict) else {"id": each, "text": f"Find {each}"} for each in topics]
    changes = {"topics": topics, "tutorial": {"enabled": False}} | changes
    return make_study(study.path.parent / name, study.collection_path, **changes)


def one_trial(study, code="P01", kind="real"):
    """A context in which the test scripts a participant's first topic."""
    enrolment = study.enrol(code, kind)
    study.begin(enrolment)
    return enrolment.tasks[0], scripted.recording(
        enrolment.path, study.collection_path, kind, enrolment.header
    )


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.cells, self.marked, self.text = set(), [], [], [], ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data
        if data.strip():
            {"td": self.cells, "mark": self.marked}.get(self.lasttag, []).append(data)

    @property
    def drawings(self):
        """The texts in each figure."""
        prefix = "data:image/svg+xml;base64,"
        return [
            drawn_texts(base64.b64decode(a[len(prefix) :])) for a in self.addresses if a.startswith(prefix)
        ]


def drawn_texts(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]
