import pytest

from tests.helpers import ROOT, run_python


def run_example(name, said, cwd):
    code = "import runpy, sys; sys.argv.pop(0); runpy.run_path(sys.argv[0], run_name='__main__')"
    return run_python(code, ROOT / "examples" / name, said, cwd=cwd).stdout


@pytest.mark.parametrize(
    ("told", "asked"),
    [("langchain_agent.py", "llamaindex_chat.py"), ("llamaindex_chat.py", "langchain_agent.py")],
)
def test_what_one_framework_is_told_the_other_recalls_after_a_restart(tmp_path, told, asked):
    run_example(told, "My locker number is 41.", tmp_path)
    shown = run_example(asked, "Which locker is mine?", tmp_path)
    assert "My locker number is 41." in shown.partition("<user_profile>")[2]
