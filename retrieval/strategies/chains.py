"""The `multihop` strategy."""

from retrieval.strategies.direct import hybrid

multihop = hybrid
