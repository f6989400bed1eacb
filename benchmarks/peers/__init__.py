"""fieldmem beside other memory libraries, all given the same texts and vectors."""

import os

from benchmarks.harness import CACHE

# The libraries read these when they are imported.
os.environ.update(
    MEM0_TELEMETRY="False",
    MEM0_DIR=str(CACHE / "mem0"),
    ANONYMIZED_TELEMETRY="False",
    HF_HUB_DISABLE_TELEMETRY="1",
    ORT_DISABLE_TELEMETRY="1",
    LANGSMITH_TRACING="false",
    LANGCHAIN_TRACING_V2="false",
)
