"""Ways to rank passages, behind one contract."""
