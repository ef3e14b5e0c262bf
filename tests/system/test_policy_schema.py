"""The installed JSON Schema and the parser agree, and a malformed pattern is named."""

import json
import re

import pytest

SAMPLES = [None, True, 0, 1, 2**40, 1.5, "strict", [], [1], ["/dev/a"], {}, {"A": "b"}, {"A": 1}]
TYPES = {"object": dict, "array": list, "string": str, "integer": int}


@pytest.fixture
def schema(box):
    return json.loads((box.prefix / "share/ycode-sandbox/policy.schema.json").read_text())


def nodes(node, keys=()):
    yield keys, node
    for key, child in node.get("properties", {}).items():
        yield from nodes(child, (*keys, key))


def nested(keys, value):
    return {keys[0]: nested(keys[1:], value)} if keys else value


def fits(schema, node, value):
    """As much of JSON Schema as the samples need."""
    if "$ref" in node:
        node = schema["definitions"][node["$ref"].rpartition("/")[2]]
    if "enum" in node:
        return value in node["enum"]
    if type(value) is not TYPES[node["type"]]:
        return False
    if "pattern" in node:
        return bool(re.search(node["pattern"], value))
    if isinstance(value, list):
        short = len(value) <= node.get("maxItems", len(value))
        return short and all(fits(schema, node["items"], each) for each in value)
    if isinstance(value, dict):
        others = node["additionalProperties"]
        return all(others and fits(schema, others, each) for each in value.values())
    return not isinstance(value, int) or node["minimum"] <= value <= node["maximum"]


def refusal(box, policy):
    box.set_policy(policy)
    error = box.json("explain", "a", code=None).get("error")
    assert not error or error["code"] == "policy"
    return error


def test_both_have_the_same_keys(box, schema):
    for keys, node in nodes(schema):
        if "properties" in node:
            known = refusal(box, nested(keys, {"unknown": 1}))["remedy"].partition(": ")[2]
            assert sorted(known.rstrip(".").split(", ")) == sorted(node["properties"])


def test_both_accept_the_same_values(box, schema):
    for keys, node in nodes(schema):
        for value in SAMPLES:
            error = refusal(box, nested(keys, value))
            assert (not error) == fits(schema, node, value), (keys, value, error)
            assert not error or ".".join(keys) in error["message"]


@pytest.mark.parametrize("key", ["denyRead", "allowRead", "denyWrite"])
@pytest.mark.parametrize("pattern", ["secret[0-9", "secrets\\", "[[:digits:]]", "#notes#", " ", "cafe\u0301"])
def test_a_pattern_that_can_match_nothing_is_named(box, key, pattern):
    box.set_policy({"filesystem": {key: ["fine", pattern]}})
    result = box.run("echo ran", code=125)
    assert f"filesystem.{key}" in result.stderr and f'"{pattern}"' in result.stderr and not result.stdout


def test_the_same_characters_escaped(box):
    box.set_policy({"filesystem": {"denyRead": ["a\\[", "b\\\\", "\\#c", "e\\\u0301"]}})
    box.write(dict.fromkeys(["a[", "b\\", "#c", "d", "e\u0301"], ""))
    assert box.output("ls") == "d\n"


def test_a_whole_number_with_a_point(box):
    box.set_policy({"limits": {"timeoutMs": 50.0}})
    box.run("sleep 10", code=124)
    assert refusal(box, {"limits": {"timeoutMs": 1e30}})
