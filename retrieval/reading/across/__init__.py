"""Questions across documents: lists, counts, rankings and averages, with every document that they rest on."""
