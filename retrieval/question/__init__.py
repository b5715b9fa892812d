"""A question is read once, into one record that every later step takes."""
