"""Looking after libraries: edits, repairs, backups and the sample."""
