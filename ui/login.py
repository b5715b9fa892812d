"""The check in front of every page: this machine's own browser, or the app's password."""

import secrets
import threading
from functools import cache

import streamlit as st
from cachetools import TTLCache
from pydantic import SecretStr

from retrieval.errors import AccessError
from retrieval.interfaces.access import Gate, refuse_exposure, refuse_other_sites
from retrieval.settings import Settings
from ui.tab import forget_tab
from ui.text import plain

_TICKET = "login_ticket"
_SIGNED_IN_SECONDS = 12 * 3600

# A ticket is random, and known to this process alone: it says nothing of the password, and a restart ends it.
_tickets: TTLCache[str, bool] = TTLCache(10_000, _SIGNED_IN_SECONDS)
_lock = threading.Lock()


def is_admitted(settings: Settings) -> bool:
    """False asks for the password. With none set, a visitor who would need one is refused with an error."""
    if settings.app_password is not None:
        with _lock:
            return _ticket() in _tickets
    address, headers = st.get_option("server.address"), st.context.headers
    # With neither, the script runs under no server.
    if address is not None or "Host" in headers:
        if not str(address).startswith("unix://"):
            refuse_exposure(address or "", None, "HOPLIGHT_APP_PASSWORD")
        refuse_other_sites(headers.get("Host", ""), headers.get("Origin"))
    return True


def ask_password(settings: Settings) -> None:
    assert settings.app_password is not None, "without one, nobody is asked"
    st.set_page_config("Sign in · Hoplight")
    with st.container(horizontal_alignment="center"), st.container(width=380):
        st.space("large")
        st.title("Sign in to Hoplight", anchor=False)
        with st.form("login", clear_on_submit=True, border=False):
            given = st.text_input("Password", type="password", autocomplete="current-password")
            if not st.form_submit_button("Sign in", type="primary", width="stretch"):
                return
        try:
            _gate(settings.app_password).check(given, st.context.ip_address or "")
        except AccessError as error:
            st.error(plain(str(error)), icon=":material/lock:")
            return
    ticket = st.session_state[_TICKET] = secrets.token_urlsafe()
    with _lock:
        _tickets[ticket] = True
    st.rerun()


def stay_signed_in() -> None:
    """A cookie carries the ticket over reloads and into new tabs, until the button ends it."""
    st.button("Sign out", icon=":material/logout:", type="tertiary", on_click=_sign_out)
    if _TICKET in st.session_state:
        cookie = f"{_cookie_name()}={_ticket()}; max-age={_SIGNED_IN_SECONDS}; path=/; samesite=strict"
        script = f"document.cookie = '{cookie}' + (location.protocol === 'https:' ? '; secure' : '')"
        st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)


def _sign_out() -> None:
    with _lock:
        _tickets.pop(_ticket(), None)
    forget_tab()
    st.session_state.clear()


def _ticket() -> str:
    return str(st.session_state.get(_TICKET) or st.context.cookies.get(_cookie_name(), ""))


def _cookie_name() -> str:
    """Browsers share cookies between the ports of a host."""
    return f"hoplight_login_{st.get_option('server.port')}"


@cache
def _gate(password: SecretStr) -> Gate:
    return Gate(password, "password")
