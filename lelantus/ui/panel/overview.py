"""Who took part."""

from lelantus.ui.panel.state import PanelState
from lelantus.ui.panel.tables import FrameTable
from lelantus.ui.panel.view import PanelView
from lelantus.ui.widgets import column


class OverviewView(PanelView):
    def __init__(self, state: PanelState) -> None:
        super().__init__(state)
        self.people = FrameTable({"participant": "Participant", "trials_finished": "Topics done"})
        self.set_content(column(self.people))

    def refresh(self) -> None:
        results = self.state.results
        self.compute(lambda: results.participants, self.people.set_frame)
