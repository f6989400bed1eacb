import pytest

from fieldmem_core import Case, RecordedCall
from fieldmem_core.adapting.rewards import by_agreement, by_calls
from fieldmem_core.values.cases import FAILED_CALLS

WRONG = RecordedCall("book", {"branch": "main"}, "Error: unknown branch")
RIGHT = RecordedCall("book", {"branch": "harbour"}, "Booked")
OTHER = RecordedCall("weather", {}, "Sleet")


@pytest.mark.parametrize(
    ("made", "reward"), [([RIGHT], 1), ([OTHER, RIGHT], 0.5), ([WRONG, RIGHT], 0), ([WRONG], 0), ([], 0)]
)
def test_a_replay_earns_by_the_calls_that_worked(made, reward):
    case = Case(input="Book", tool_calls=[WRONG, RIGHT], metadata={FAILED_CALLS: [0]})
    assert by_calls(case, Case(input="Book", tool_calls=made)) == reward


def test_an_answer_earns_nothing_by_repeating_the_question():
    case = Case(input="Who is my dentist?", output="Your dentist is Okafor.")
    answers = ("Okafor is your dentist", "Your dentist is Patel.")
    assert [by_agreement(case, Case(input="", output=each)) for each in answers] == [1, 0]
