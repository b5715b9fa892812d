"""The catalog, Milvus and FalkorDB: the only code that knows their query languages."""
