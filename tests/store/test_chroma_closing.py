"""Embedded Chroma closes its database on threads of its own, and `close` has to wait for them."""

import os

import pytest

from tests.helpers import ROOT, run_python


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs Linux")
def test_no_file_stays_open_though_chromas_threads_are_slow_to_run(folder):
    code = """
        import contextlib, os, sys
        from pathlib import Path
        from fieldmem_core import FieldMemory
        from tests.helpers import by_words

        def starve_other_threads():
            for thread in map(int, os.listdir("/proc/self/task")):
                if thread != os.getpid():
                    with contextlib.suppress(ProcessLookupError):
                        os.sched_setscheduler(thread, os.SCHED_BATCH, os.sched_param(0))

        def open_files():
            for descriptor in os.listdir("/proc/self/fd"):
                with contextlib.suppress(FileNotFoundError):
                    yield os.readlink(f"/proc/self/fd/{descriptor}")

        # On one core, a thread under SCHED_BATCH waits for its turn when it is woken, as on a busy machine.
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        for n in range(6):
            with FieldMemory(sys.argv[1], embedder=by_words) as memory:
                memory.space("ada").add(f"note {n}")
                memory.flush()
                if n % 2:
                    memory.compact()  # moves Chroma to a new folder
                assert any("chroma.sqlite3" in file for file in open_files())
                starve_other_threads()
            assert [file for file in open_files() if sys.argv[1] in file] == []
    """
    run_python(code, folder.resolve(), cwd=ROOT)
