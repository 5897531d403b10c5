"""The board as an anywidget, whose requests the notebook's kernel answers."""

from typing import Any

import anywidget
import traitlets

from bandit_core.monitoring.monitor import Monitor
from bandit_core.settings.log_settings import LogSettings
from bandit_core.settings.record import Setting
from bandit_core.settings.validators import IntegerValidator
from bandit_core.simulation.scenario import Scenario

from ..live.live_provider import MAX_PAGE_ROUND
from ..server import static_assets
from . import html_document
from .notebook_views import MonitorView, RunView

_RUN_ROUND = Setting("round", "The first round shown.", IntegerValidator(0, MAX_PAGE_ROUND), 100)
_LOG_ROUND = Setting("round", "The first round shown.", IntegerValidator(0, 2**53))
_HEIGHT = Setting("height", "In pixels.", IntegerValidator(200, 4000))
_MAX_VIEW_COUNT = 8  # a reloaded page does not report that its views are gone


class BoardWidget(anywidget.AnyWidget):
    """What `banditscope.show` returns.

    Attributes:
        settings: The `Scenario` or `LogSettings` on the board, with the sliders' changes.
    """

    _esm = static_assets.read_asset("export/notebook_widget.js")
    _document = traitlets.Unicode().tag(sync=True)
    _height = traitlets.Int().tag(sync=True)

    def __init__(self, subject: Scenario | Monitor, start_round: int | None, height: int) -> None:
        if not isinstance(subject, Scenario | Monitor):
            raise TypeError(f"show() takes a Scenario or a Monitor; got {type(subject).__name__}.")
        height = _HEIGHT.parse_value("height", height)
        if start_round is not None:
            definition = _LOG_ROUND if isinstance(subject, Monitor) else _RUN_ROUND
            start_round = definition.parse_value("round", start_round)
        document = html_document.render_document("banditscope", "player/js/notebook_entry.js")
        super().__init__(_document=document.decode(), _height=height)
        self._subject, self._start_round = subject, start_round
        self._board_views: dict[str, RunView | MonitorView] = {}
        self.settings: Scenario | LogSettings = (
            subject.settings if isinstance(subject, Monitor) else subject
        )
        # Requests may arrive on another thread than the one that adds rows, so they use a copy.
        self._monitor_state = subject.create_state() if isinstance(subject, Monitor) else None
        self.on_msg(self._handle_message)

    def refresh(self) -> None:
        """Show the rows that the `Monitor` has gained. Call it on the thread that adds them."""
        if not isinstance(self._subject, Monitor):
            return
        self._monitor_state, self._start_round = self._subject.create_state(), None
        for view_id, view in list(self._board_views.items()):
            if isinstance(view, MonitorView):
                view.set_state(self._monitor_state)
                self.send({"view_id": view_id, **view.describe_state()})

    def _handle_message(self, _: object, message: dict[str, Any], buffers: object) -> None:
        view_id = message["view_id"]
        view = self._board_views.pop(view_id, None) or self._create_board_view()
        self._board_views[view_id] = view  # in order of use
        if len(self._board_views) > _MAX_VIEW_COUNT:
            del self._board_views[next(iter(self._board_views))]
        if message.get("is_new"):
            self.send({"view_id": view_id, **view.describe_state()})
            return
        content, replies = view.handle_request(message.get("request"))
        self.settings = view.settings
        self.send({"view_id": view_id, **content}, replies)

    def _create_board_view(self) -> RunView | MonitorView:
        settings, state, start_round = self.settings, self._monitor_state, self._start_round
        if isinstance(settings, Scenario):
            return RunView(settings, _RUN_ROUND.default if start_round is None else start_round)
        assert state
        last_round = state.snapshots[-1].round
        return MonitorView(state, settings, last_round if start_round is None else start_round)
