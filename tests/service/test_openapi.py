"""Requests that are made from the OpenAPI document get answers that it describes."""

import json
from collections import Counter

import jsonschema
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis_jsonschema import from_schema

from tests.helpers import fill
from tests.service.test_access import ROUTES, TURN

ANY_JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False)
    | st.text(st.characters(), max_size=8),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)
MESSAGE_KEYS = ("role", "content", "name", "id", "at", "type", "tool_calls", "tool_call_id", "call_id")
# The document calls these objects. They are spoilt from good ones, which no random object comes near.
MESSAGES = st.lists(
    st.builds(
        dict.__or__,
        st.sampled_from(TURN),
        st.dictionaries(st.sampled_from(MESSAGE_KEYS), ANY_JSON, max_size=1),
    ),
    max_size=3,
)


def resolved(document, reference):
    return document["components"]["schemas"][reference["$ref"].rpartition("/")[2]]


def check(document, operation, response):
    """Also that a result has no field that the document lacks."""
    assert response.status_code < 500, response.text
    content = operation["responses"][str(response.status_code)]["content"][response.headers["Content-Type"]]
    if "schema" in content:
        schemas = {
            name: {"additionalProperties": False} | each
            for name, each in document["components"]["schemas"].items()
        }
        jsonschema.Draft202012Validator(content["schema"] | {"components": {"schemas": schemas}}).validate(
            response.json()
        )


@pytest.mark.parametrize("route", ROUTES)
def test_a_body_gets_a_described_answer_and_reaches_no_other_space(route, service, client, memory, ada):
    bob = memory.space("bob")
    diary = bob.add("Which pet is mine? Zanzibar, the parrot", id="tax", role="user")
    fill(ada).thread().commit(TURN)
    document = service.http.get("/openapi.json").json()
    operation = document["paths"][f"/v1/{route}"]["post"]
    fields = resolved(document, operation["requestBody"]["content"]["application/json"]["schema"])[
        "properties"
    ]
    receipt = json.loads(client("prepare", space="ada", messages=TURN[:1], placement="turn")["receipt"])
    receipts = (
        st.dictionaries(st.sampled_from(sorted(receipt)), ANY_JSON, max_size=1)
        .map(receipt.__or__)
        .map(json.dumps)
    )
    likely = {"messages": MESSAGES, "receipt": receipts, "space": st.just("bob"), "shared": st.just(["bob"])}
    values = {
        name: st.one_of(likely.get(name, st.nothing()), from_schema(schema), ANY_JSON)
        for name, schema in fields.items()
    }
    changes = st.lists(st.sampled_from(sorted(fields)), max_size=2, unique=True).flatmap(
        lambda names: st.fixed_dictionaries({name: values[name] for name in names})
    )
    statuses = Counter()

    @settings(max_examples=4 * len(fields), phases=[Phase.generate])
    @given(changes)
    def ask(changed):
        response = client.raw(json.dumps({"space": "ada", **ROUTES[route], **changed}), f"/v1/{route}")
        check(document, operation, response)
        assert "Zanzibar" not in response.text
        statuses[response.is_success] += 1

    ask()
    assert statuses[True] and statuses[False] and bob.records(deep=True) == [diary]


def test_a_query_string_gets_a_described_answer(service, client, ada):
    fill(ada)
    document = service.http.get("/openapi.json").json()
    operation = document["paths"]["/v1/memories"]["get"]
    values = {
        each["name"]: from_schema(each["schema"])
        for each in operation["parameters"]
        if each["name"] != "space"
    }

    @given(st.one_of(st.fixed_dictionaries({name: each}) for name, each in values.items()))
    def ask(query):
        check(document, operation, client.page(space="ada", **query))

    ask()


def test_the_document_asks_for_a_token_and_refers_to_nothing_missing(service):
    response = service.http.get("/openapi.json")
    document = response.json()
    for path, operations in document["paths"].items():
        assert all(bool(each["security"]) == path.startswith("/v1/") for each in operations.values())
    named = {part.partition('"')[0] for part in response.text.split('"#/components/schemas/')[1:]}
    assert named == document["components"]["schemas"].keys()
