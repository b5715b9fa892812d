import streamlit as st

from ui.shell import open_page

library = open_page("Knowledge Graph")
st.title("Knowledge Graph")
