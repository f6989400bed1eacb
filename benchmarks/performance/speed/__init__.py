"""Speed, as ratios to the bare embedder and a bare Chroma collection in the same run.

`workload` builds the stores, and keeps them between runs. `reading`, `writing`, `importing` and `processes`
hold the measures. `bare` is the search without fieldmem; it and `resident` are also run as child processes.
"""

import os

# Read by ONNX Runtime when it is imported, here and in the child processes.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
