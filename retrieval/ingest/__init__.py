"""From files to passages, entities and relations."""
