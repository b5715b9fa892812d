"""Hybrid look-up of passages, entities and sentences, within the scope that the filters leave."""
