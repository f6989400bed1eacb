"""Speed, as ratios to the bare embedder and a bare Chroma collection in the same run."""

import os

# Read by ONNX Runtime when it is imported, here and in the child processes.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
