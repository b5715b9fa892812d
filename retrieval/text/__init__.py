"""Words, sentences, keys, numbers and dates. The language data is in `english/`."""
