"""The Database page: the tables, columns, stored values and joins that a question means."""

from ui.database import controls
from ui.database.stage import show_database
from ui.database.view import DatabaseView
from ui.shell import open_page, showing_errors
from ui.state import read

library = open_page("Database", resume=True)
with showing_errors():
    view = read(DatabaseView)
    name = controls.heading(view, library.databases)
    controls.question_form(view, name)
    show_database(library, name, view)
