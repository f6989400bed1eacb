import json
import re

from benchmarks.quality.learning import errands, model


def test_the_errands_with_a_model_that_copies_what_it_is_shown(run, monkeypatch):
    tasks = [task for unseen in (False, True) for task in errands.tasks(1, 1, unseen=unseen)]

    def complete(url, messages, **options):
        task = next(each for each in tasks if messages[1]["content"].endswith(each.text))
        told = re.findall(
            rf'Call {task.tool} with \w+ "(.*?)"', "".join(each["content"] for each in messages)
        )
        tool = next(each for each in errands.TOOLS if each.name == task.tool)
        arguments = dict.fromkeys(tool.args, told[0] if told else "any") | task.arguments
        return f"<tool_call>[{json.dumps({'name': task.tool, 'arguments': arguments})}]</tool_call>", 100

    monkeypatch.setattr(model, "complete", complete)
    output = run(
        "benchmarks.quality.learning", "unused", "--rounds", 1, 1, "--arms", "recall alone", "learning"
    )
    assert output.cells("recall alone, unseen")[0].startswith("0 ")
    assert not output.cells("learning, unseen")[0].startswith("0 ")


def test_the_reactions_that_nothing_was_fitted_on(run):
    output = run("benchmarks.quality.learning.reactions")
    assert output.numbers("corrections")[1] >= 80
    assert output.numbers("ordinary")[1] < 2
