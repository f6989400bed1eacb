"""What the routes answer."""

import inspect
import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError
from typer.testing import CliRunner

from fieldmem_core import Message, Space, Thread, ToolCall
from fieldmem_core.cli.main import app
from fieldmem_core.server.service import bodies
from fieldmem_core.values.arguments import Filters
from tests.helpers import FACTS, fill, ids, stored_bytes
from tests.service.running import failure

NOW = "2030-01-01"


def said(*texts):
    return [{"role": ("user", "assistant")[place % 2], "content": text} for place, text in enumerate(texts)]


@pytest.mark.both_back_ends
def test_the_life_of_a_memory(service, memory, folder, tmp_path):
    name = "acme/zoë+1@example.com/?#%2F"
    client = service.client(name)
    added = client("memories", space=name, text="My locker is 41", role="user", metadata={"a": [1]}, ttl=1e9)
    assert added["metadata"] == {"a": [1]} and memory.space(name).get(added["id"]).expires
    assert client("update", space=name, id=added["id"], text="My locker is Q4217")["text"].endswith("Q4217")
    assert client("recall", space=name, query="Which locker?", role=["user"])[0]["id"] == added["id"]
    assert "Q4217" in client("context", space=name, query="Which locker is mine?")["text"]
    assert client.page(space=name, metadata='{"a": [1]}').json()["records"][0]["id"] == added["id"]

    (tmp_path / "out.jsonl").write_bytes(client.post("export", space=name).content)
    assert memory.space("copy").import_file(tmp_path / "out.jsonl").added == memory.space("copy").erase() == 1

    assert client("forget", space=name, id=added["id"], dry_run=True)[0]["action"] == "delete"
    assert client("forget", space=name, id=added["id"]) == {"removed": 1}
    assert b"Q4217" not in stored_bytes(folder)
    assert failure(client.post("update", space=name, id=added["id"], text="x")) == (404, "not_found")
    client("memories", space=name, text="Another")
    assert client("erase", space=name) == {"removed": 1} and memory.spaces() == []


def test_results_are_those_of_the_command_line(client, ada, folder):
    fill(ada).add("I have a peanut allergy", role="user")

    def printed(*arguments):
        return json.loads(
            CliRunner().invoke(app, ["--store", str(folder), *arguments, "--space", "ada", "--json"]).stdout
        )

    assert client("profile", space="ada") == printed("profile")
    hits = client("recall", space="ada", query="Do I have pets?", now=NOW)
    assert hits == printed("recall", "Do I have pets?", "--now", NOW) and hits[0]["id"] == "parrot"
    assert client("forget", space="ada", id="tax", dry_run=True) == printed("forget", "tax", "--dry-run")


def test_a_turn_whose_receipt_goes_through_the_client(client, ada, memory):
    ada.add("My locker number is 41", id="locker", private=True)
    history = []
    prompts = []
    for question in ("Which locker is mine?", "Thanks. And where is the gym?"):
        history += said(question)
        prompt = client("prepare", space="ada", thread="t", messages=history, placement="turn")
        history.append({"role": "assistant", "content": f"Reply {len(history)}"})
        memory._store.receipts._values.clear()  # as in another worker
        stored = client("commit", space="ada", thread="t", messages=history, receipt=prompt["receipt"])
        assert [record["private"] for record in stored] == [False, True]
        prompts.append(prompt)
    first, second = (prompt["messages"] for prompt in prompts)
    assert "41" in first[0]["content"] and second[: len(first)] == first
    repair = client("feedback", space="ada", thread="t", helpful=["locker"], receipt=prompts[0]["receipt"])
    assert (repair["question"], repair["expanded"]) == ("Which locker is mine?", ["locker"])


def test_half_an_emoji_from_javascript_does_not_fail_a_turn(client):
    cut = json.dumps({"space": "ada", "messages": said("Look \ud83d", "Nice")})
    assert client.raw(cut, "/v1/commit").json()[0]["text"] == "Look \ufffd"
    assert failure(client.raw(json.dumps({"space": "ada", "text": "\ud83d"}))) == (422, "invalid_input")


def test_tool_turns_become_skills_without_a_call_to_consolidate(client, ada, memory):
    for city in ("Oslo", "Lima", "Graz"):
        turn = said(f"Book a hotel in {city}")
        for tool in ("search_hotels", "book_hotel"):
            call = {
                "id": tool + city,
                "type": "function",
                "function": {"name": tool, "arguments": {"city": city}},
            }
            turn += [
                {"role": "assistant", "tool_calls": [call]},
                {"role": "tool", "content": "ok", "tool_call_id": call["id"]},
            ]
        client(
            "commit", space="ada", thread=city, messages=[*turn, {"role": "assistant", "content": "Booked"}]
        )
        client("feedback", space="ada", thread=city, passed=True)
    memory._store.send_to_chroma = lambda _: None
    memory.flush()
    assert "book_hotel" in ada.skills()[0].text


@pytest.mark.both_back_ends
def test_a_retried_write_is_stored_once(client, ada):
    writes = [
        ("memories", {"text": "I play the oboe"}),
        ("commit", {"messages": said("Yes", "Noted"), "fresh": 2}),
        ("feedback", {"question": "What do I play?", "passed": False}),
        ("feedback", {"thread": "default", "passed": True}),
    ]
    with ThreadPoolExecutor(4) as threads:
        for round in (1, 2):  # the same words under a new key are a new write
            for number, (route, body) in enumerate(writes):
                tries = [
                    threads.submit(client, route, f"{round}-{number}", space="ada", **body) for _ in range(4)
                ]
                results = [each.result() for each in tries]
                assert route == "commit" or len({result["id"] for result in results}) == 1
            assert (ada.count(), len(ada.repairs())) == (3 * round, 2 * round)
    assert len(ada.thread().messages()) == 4


def test_a_key_that_is_used_for_another_write_loses_nothing(client, ada):
    added = [client("memories", "k", space="ada", text="One", private=private) for private in (False, True)]
    assert [each["private"] for each in added] == [False, True]
    for verdict in ("helpful", "harmful"):
        client("feedback", "k", space="ada", question="One?", **{verdict: [added[0]["id"]]})
    for reply in ("Hi", "Good day"):
        client("commit", "k", space="ada", messages=said("Hello", reply), fresh=2)
    assert (ada.count(), len(ada.repairs())) == (6, 2)
    assert failure(client.post("memories", space="ada", text="Two", id=added[0]["id"])) == (409, "id_taken")


def test_a_retry_that_other_writes_have_overtaken_changes_nothing(client, ada):
    added = client("memories", "a", space="ada", text="One")
    ada.update(added["id"], "Two")
    assert client("memories", "a", space="ada", text="One")["text"] == "Two"
    ada.thread().commit(said("Hello", "Hi"))
    repair = client("feedback", "b", space="ada", thread="default", passed=False)
    call = ToolCall("c", "book_hotel", "{}")
    turn = [
        Message("user", "Book it"),
        Message("assistant", tool_calls=(call,)),
        Message("tool", "ok", tool_call_id="c"),
    ]
    ada.thread().commit([*turn, Message("assistant", "Booked")])
    before = ada.records(None)
    assert client("feedback", "b", space="ada", thread="default", passed=False) == repair
    assert ada.records(None) == before and len(ada.repairs()) == 1


def test_every_receipt_of_a_new_user_can_be_handed_back(client):
    for route, body in (("profile", {}), ("context", {"query": "Hello"}), ("prepare", {})):
        receipt = client(route, space="ada", **body)["receipt"]
        assert client("commit", space="ada", messages=said(route, "Hi"), receipt=receipt)
        client("erase", space="ada")


def test_the_listing_goes_by_cursor_and_takes_filters(client, ada):
    fill(ada).add("Spoken", role="user")
    first = client.page(space="ada", limit=4).json()
    second = client.page(space="ada", limit=4, cursor=first["cursor"]).json()
    assert [each["id"] for each in first["records"] + second["records"]] == ids(ada.records())
    assert second["cursor"] is None and len(second["records"]) == len(FACTS) + 1 - 4
    assert len(client.page(space="ada", role=["user", "tool"], deep="true").json()["records"]) == 1
    assert [len(client.page(space="ada", until=end).json()["records"]) for end in (10**9, "29990101")] == [
        0,
        6,
    ]
    for wrong in ({"cursor": "x"}, {"limit": 0}, {"metadata": "{"}, {"rol": "user"}, {"since": "never"}):
        assert failure(client.page(space="ada", **wrong)) == (422, "invalid_input")


def test_a_wrong_body_is_explained_and_changes_nothing(client, ada):
    fill(ada)
    for route, body, cause in [
        ("memories", {"txt": "a"}, "txt"),
        ("memories", {"text": "a", "private": "false"}, "private"),
        ("memories", {"text": " "}, "empty"),
        ("forget", {}, "erase"),
        ("forget", {"thread": None}, "every memory"),
        ("forget", {"thraed": "t", "id": "tax"}, "thraed"),
        ("erase", {"dry_run": True}, "dry_run"),
        ("commit", {"messages": [{"role": "user"}]}, "Message 0"),
        ("commit", {"messages": said("a", "b"), "receipt": "{}"}, "receipt"),
        ("feedback", {"passed": True}, "question or thread"),
        ("feedback", {"question": "a", "reply": "tax", "passed": True}, "reply"),
    ]:
        response = client.post(route, space="ada", **body)
        assert failure(response) == (422, "invalid_input") and cause in response.json()["message"]
    in_the_query = client.raw('{"space": "ada", "id": "tax"}', "/v1/forget?dry_run=true")
    assert failure(in_the_query) == (422, "invalid_input") and ada.count(deep=True) == len(FACTS)
    assert failure(client.post("nothing")) == (404, "no_route")
    assert failure(client.http.get("/v1/recall", headers=client.headers)) == (405, "no_route")


@pytest.mark.parametrize(
    ("body", "calls"),
    [
        (bodies.Add, [Space.add]),
        (bodies.Listing, [Space.page]),
        (bodies.Update, [Space.update]),
        (bodies.Forget, [Space.forget]),
        (bodies.Recall, [Space.recall]),
        (bodies.Context, [Space.context]),
        (bodies.ProfileOf, [Space.profile]),
        (bodies.Prepare, [Thread.prepare]),
        (bodies.Commit, [Thread.commit]),
        (bodies.Feedback, [Space.feedback, Thread.feedback]),
    ],
)
def test_a_body_has_the_arguments_and_the_defaults_of_its_call(body, calls):
    parameters = {name: each for call in calls for name, each in inspect.signature(call).parameters.items()}
    wanted = parameters.keys() | (Filters.__annotations__.keys() if "filters" in parameters else set())
    assert body.model_fields.keys() | {"self", "filters", "idempotency_key"} == {
        *wanted,
        *body.addressing,
        "filters",
        "idempotency_key",
    }
    for name, field in body.model_fields.items():
        if name in parameters and parameters[name].default not in (inspect.Parameter.empty, ()):
            assert field.default == parameters[name].default, name


def test_a_body_with_many_faults_is_given_up_at_the_first():
    for body in ({"messages": [1] * 1000}, {"shared": [1] * 1000}, dict.fromkeys(map(str, range(1000)))):
        with pytest.raises(ValidationError) as raised:
            bodies.Prepare.model_validate({"space": "ada", **body})
        assert raised.value.error_count() == 1
