"""Entities and relations from passages. Every search imports `keys`, so this file imports nothing."""
