"""The `multihop` strategy: chains of passages, where what one hop finds shapes the next query."""
