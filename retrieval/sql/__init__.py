"""Grounding a question in a SQL database: its tables, columns, stored values and join paths."""
