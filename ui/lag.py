"""Keeps a browser that lags behind its session from undoing a click.

Every request to run the page carries the browser's address and the values of its widgets. Streamlit believes them,
though the browser may not have heard of the last change yet.
"""

from functools import cache
from weakref import WeakKeyDictionary

from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime.app_session import AppSession

# The query string that each browser has, or will have once it has caught up.
_addresses: WeakKeyDictionary[AppSession, str] = WeakKeyDictionary()


@cache
def allow_for_lag() -> None:
    send, request_run = AppSession._enqueue_forward_msg, AppSession.request_rerun

    def send_and_note(self: AppSession, msg: ForwardMsg) -> None:
        if msg.HasField("page_info_changed"):
            _addresses[self] = msg.page_info_changed.query_string
        send(self, msg)

    def request_up_to_date(self: AppSession, client_state: ClientState | None) -> None:
        if request := client_state:
            if request.is_auto_rerun and self._scriptrunner:
                return
            if self not in _addresses or _is_navigation(self, request):
                _addresses[self] = request.query_string
            request.query_string = _addresses[self]
            # A timed look at a background job is nobody's input.
            if request.is_auto_rerun:
                request.ClearField("widget_states")
        request_run(self, request)

    AppSession._enqueue_forward_msg = send_and_note  # type: ignore[method-assign]
    AppSession.request_rerun = request_up_to_date  # type: ignore[method-assign]


def _is_navigation(session: AppSession, request: ClientState) -> bool:
    """A link, even to the same page, carries no widgets."""
    is_link = request.page_script_hash != session._client_state.page_script_hash or not request.widget_states.widgets
    return not request.is_auto_rerun and (is_link or request.is_history_navigation)
