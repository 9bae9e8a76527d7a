import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from lelantus.ui.panel.topics.comparing import ComparisonDialog
from tests.panel.driving import answer, click, pick, show
from tests.results import scripted


@pytest.fixture
def view(analysed, unscored):
    return show(analysed, "Topics")


def test_a_dot_on_the_map_selects_its_topic_and_lists_its_queries(view):
    table = view.clustering.subsessions
    at = table.index[table["query"] == "dogs"][0]
    QTest.mouseClick(view.map, Qt.LeftButton, pos=QPoint(*view.map.places()[at].round().astype(int).tolist()))
    assert len(view.topics.selected()) == 1
    assert set(view.subsessions.texts("Query")) - {"(browsing)"} == {"dogs", "dog"}
    QTest.mouseClick(view.map, Qt.LeftButton, pos=QPoint(1, 1))
    assert len(view.subsessions.texts("Query")) == len(table)


def test_merging_and_splitting_can_be_undone(analysed, view):
    sizes = [int(size) for size in view.topics.texts("Subsessions")]
    pick(view.topics, 0)
    pick(view.topics, 1, Qt.ControlModifier)
    click(analysed, "Merge")
    assert view.topics.texts("Subsessions") == [str(size) for size in (sizes[0] + sizes[1], *sizes[2:])]
    pick(view.topics, 0)
    pick(view.subsessions, 1)
    pick(view.subsessions, 2, Qt.ControlModifier)
    click(analysed, "Split off 2")
    assert view.topics.texts("Subsessions")[-1] == "2"
    click(analysed, "Undo merges and splits")
    assert view.topics.texts("Subsessions") == [str(size) for size in sizes]
    pick(view.topics, 0)
    click(analysed, "Split")
    assert len(view.topics.texts("Topic")) == 5


def test_names_and_queries_stay_text_and_outlive_a_new_analysis(analysed, view, scripted_study):
    pick(view.topics, 0)
    answer("Rename", "<b>x</b>")
    click(analysed, "Rename…")
    assert view.topics.texts("Topic")[0] == "<b>x</b>"
    scripted.take_part(scripted_study, "P04", query="=1+1 <b>x</b>")
    analysed.state.reload()
    show(analysed, "Topics")
    click(analysed, "Analyse again")
    assert not view.outdated.isVisible()
    assert "<b>x</b>" in view.topics.texts("Topic")
    view.topics.clearSelection()
    assert "=1+1 <b>x</b> cat" in view.subsessions.texts("Query")


def test_the_count_can_be_changed(analysed, view):
    assert view.count.value() == 4
    view.count.setValue(2)
    click(analysed, "Find topics")
    assert len(view.topics.texts("Topic")) == 2


def test_methods_are_compared_and_one_is_taken(analysed, view, public_data, monkeypatch):
    public_data("nltk_data")
    monkeypatch.setattr("analysis.topics.METHODS", ("auto", "kmeans"))
    click(analysed, "Compare methods")
    dialog = view.findChild(ComparisonDialog)
    assert dialog.table.texts("Method") == ["Lelantus (recommended)", "K-means"]
    assert dialog.table.texts("Topics") == ["4", "4"]
    pick(dialog.table, 1)
    click(analysed, "Use this method", dialog)
    assert analysed.state.findings.method == view.method.currentData() == "kmeans"
