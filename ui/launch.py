"""`streamlit run`, without some habits of Streamlit's that no setting turns off."""

import logging

from starlette.websockets import WebSocketDisconnected
from streamlit import net_util
from streamlit.runtime.pages_manager import PagesManager
from streamlit.web import cli

from retrieval.interfaces.process import give_memory_back, log_from, tune_memory


def is_worth_logging(record: logging.LogRecord) -> bool:
    """Streamlit closes a socket twice when a browser leaves in the middle of a message."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketDisconnected))


if __name__ == "__main__":
    # It looks up this machine's addresses, asking an outside service, whenever a connection has an unknown origin.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Until the entry script has run once, it makes its own navigation from the folder pages/.
    PagesManager.uses_pages_directory = False
    logging.getLogger("uvicorn.error").addFilter(is_worth_logging)
    tune_memory()
    give_memory_back()
    log_from(logging.WARNING)
    cli.main(prog_name="streamlit")
