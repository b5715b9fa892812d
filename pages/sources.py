import streamlit as st

from ui.shell import open_page
from ui.sources.upload import upload_box

library = open_page("Sources")
st.title("Sources")
upload_box(library)
