"""Seeds, sub-graph, heat, paths and facts."""
