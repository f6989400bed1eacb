"""fieldmem beside other memory libraries, all given the same texts and vectors.

`system` says what is asked of a library, and each `with_` module fits one library to that. `measure` runs
them in turn, and `plot` draws recall against latency. The libraries are in benchmarks/requirements.txt.
"""

import os

from benchmarks.harness import cache_folder

# The libraries read these when they are imported.
os.environ.update(
    MEM0_TELEMETRY="False",
    MEM0_DIR=str(cache_folder() / "mem0"),
    ANONYMIZED_TELEMETRY="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)
