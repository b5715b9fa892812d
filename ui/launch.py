"""`streamlit run`, without two habits of Streamlit's that no setting turns off."""

import logging

from streamlit import net_util
from streamlit.runtime.pages_manager import PagesManager
from streamlit.web import cli

from retrieval.interfaces.process import log_from, tune_memory

if __name__ == "__main__":
    # It looks up this machine's addresses, asking an outside service, whenever a connection has an unknown origin.
    net_util.get_external_ip = net_util.get_internal_ip = lambda: None  # type: ignore[assignment]
    # Until the entry script has run once, it makes its own navigation from the folder pages/.
    PagesManager.uses_pages_directory = False
    tune_memory()
    log_from(logging.WARNING)
    cli.main(prog_name="streamlit")
