"""The reader's chats are whole, and ONNX Runtime computes what torch was tuned to."""

import numpy as np
import pytest

from fieldmem_core.models.reader import model
from training.reader import chats, near_misses


def test_each_question_cites_turns_of_its_own_chat():
    for history in chats.read_all():
        ids = [item["id"] for item in history.items]
        assert len(ids) == len(set(ids)) and history.questions
        assert all(question.evidence <= set(ids) for question in history.questions)


@pytest.mark.slow
def test_a_tuned_delta_gives_the_same_logits_under_both(tmp_path):
    from training.reader import tuning
    from training.reader.network import Network

    history = next(chats.read_all())
    del history.questions[16:]
    rankings = list(near_misses.of([history]))
    network = Network("cpu")
    first, _, last = tuning.passes(network, rankings, 3)
    assert last < first
    np.savez(tmp_path / "delta.npz", **network.saved())
    question, passages, *_ = rankings[0]
    in_8_bits = model.Reader(tmp_path / "delta.npz")([(question, each) for each in passages])
    assert np.corrcoef(in_8_bits, network(question, passages).detach())[0, 1] > 0.99
