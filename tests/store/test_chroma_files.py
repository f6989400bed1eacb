"""What Chroma's files hold beside the vectors."""

from fieldmem_core import FieldMemory
from tests.helpers import ROOT, by_words, run_python


def test_a_new_index_holds_none_of_the_processs_freed_memory(folder, monkeypatch):
    monkeypatch.setenv("MALLOC_PERTURB_", "165")  # glibc then fills what it hands out, so that a leak shows
    code = """
        import sys
        from fieldmem_core import FieldMemory
        from tests.helpers import by_words

        with FieldMemory(sys.argv[1], embedder=by_words) as memory:
            memory.space("ada").add("My locker number is 41")
            memory.flush()
    """
    run_python(code, folder, cwd=ROOT)
    files = [*folder.rglob("data_level0.bin"), *folder.rglob("length.bin")]
    assert len(files) == 2 and not any(file.read_bytes().strip(b"\0") for file in files)
    with FieldMemory(folder, embedder=by_words) as memory:
        assert memory._store.chroma.is_whole()
