"""Embedders, the tokeniser, the cross-encoder and LLM clients."""

import os

# Both report home unless told otherwise, and read these as they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
