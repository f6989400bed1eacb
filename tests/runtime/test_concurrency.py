"""Many threads and processes on one store."""

import os
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from fieldmem_core import FieldMemory
from tests.helpers import ROOT, by_words, fill, run_python

pytestmark = pytest.mark.both_back_ends


def test_four_processes_of_eight_threads_lose_and_double_nothing(folder):
    code = """
        import sys
        from concurrent.futures import ThreadPoolExecutor
        from fieldmem_core import BusyError, FieldMemory
        from tests.helpers import by_words, ids

        def forget(space, id):
            try:
                space.forget(id)
            except BusyError:  # a starved reader held the log too long; the call is to be repeated
                forget(space, id)

        def work(thread):
            space = memory.space(f"s{thread % 2}")
            for n in range(5):
                id = f"p{sys.argv[2]}t{thread}n{n}"
                space.add(f"note {id}", id=id)
                space.add("all say this", id=f"all{n}")
                assert id in ids(space.recall(id, 100))
                if n == 2:
                    forget(space, id)
                    assert id not in ids(space.recall(id, 100))
            space.thread("shared").commit([{"role": "user", "content": "said by all"}])

        with FieldMemory(sys.argv[1], embedder=by_words) as memory, ThreadPoolExecutor(8) as pool:
            list(pool.map(work, range(8)))
    """
    with ThreadPoolExecutor() as pool:
        logged = [done.stderr for done in pool.map(lambda n: run_python(code, folder, n, cwd=ROOT), range(4))]
    assert logged == [""] * 4
    with FieldMemory(folder, embedder=by_words) as memory:
        for s in range(2):
            notes = [f"note p{p}t{t}n{n}" for p in range(4) for t in range(s, 8, 2) for n in (0, 1, 3, 4)]
            held = [record.text for record in memory.space(f"s{s}").records(None)]
            assert sorted(held) == sorted([*notes, *["all say this"] * 5, "said by all"])
        assert not any(vars(memory.doctor()).values())


def test_workers_forked_from_a_memory_in_use_work_and_exit(folder):
    code = """
        import faulthandler, os, sys, threading
        from fieldmem_core import FieldMemory

        memory = FieldMemory(sys.argv[1])
        ada = memory.space("ada")
        ada.add("I adopted a parrot", id="parrot")
        ada.recall("pets")
        memory.flush()
        busy = threading.Event()

        def keep_busy():
            while not busy.wait(0.001):
                memory.space("other").add("noise")

        (thread := threading.Thread(target=keep_busy)).start()
        children = []
        for n in range(2):
            if not (child := os.fork()):
                faulthandler.dump_traceback_later(90, exit=True)  # so that a hang says where
                ada.add(f"My violin number {n} needs strings", id=f"violin{n}")
                assert ada.recall("pets")[0].id == "parrot"
                assert f"violin{n}" in [hit.id for hit in ada.recall("instrument", 2)]
                assert ada.forget(ada.add("passing").id) == 1
                if n:
                    memory.close()
                sys.exit(0)
            children.append(child)
        assert [os.waitpid(child, 0)[1] for child in children] == [0, 0]
        busy.set()
        thread.join()
        assert ada.count() == 3 and not any(vars(memory.doctor()).values())
    """
    assert "Traceback" not in run_python(code, folder).stderr


def test_closing_leaves_no_thread_and_no_file_open(folder):
    def held():
        links = []
        for entry in Path("/dev/fd").iterdir():
            with suppress(FileNotFoundError):  # another thread has closed it meanwhile
                links.append(os.path.realpath(entry))
        ours = {thread for thread in threading.enumerate() if thread.name.startswith("fieldmem")}
        return ours, [link for link in links if str(folder) in link]

    before = held()[0]
    with FieldMemory(folder, hold_limit=0) as memory:
        fill(memory.space("ada")).forget("tax")
        memory.flush()
        memory.space("ada").add("I like rain")
        assert memory.space("ada").recall("pets") and held()[0] - before
    assert held()[0] <= before and held()[1] == []


@pytest.mark.embedded_only
def test_no_property_holds_a_lock_that_a_forked_child_would_inherit():
    standard = re.compile(r"from functools import .*cached_property")
    assert [
        file for file in ROOT.glob("fieldmem_core/**/*.py") if standard.search(file.read_text("utf-8"))
    ] == []
