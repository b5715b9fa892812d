"""The HTTP API that `hoplight serve` runs."""
