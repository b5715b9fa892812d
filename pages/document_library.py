import streamlit as st

from ui.shell import open_page

library = open_page("Document Library")
st.title("Document Library")
