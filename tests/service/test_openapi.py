import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from marshmallow import fields
from marshmallow.validate import Length, OneOf, Range

from qner.service import Settings, schemas
from qner.service.problems import STATUSES

FILE = Path(__file__).parents[2] / "openapi.yaml"
SPEC = yaml.safe_load(FILE.read_text("utf-8"))
SCHEMAS = SPEC["components"]["schemas"]
SCHEMATHESIS = """
seed = 0
generation = {max-examples = 25, database = "none"}
phases.stateful.enabled = false
[checks]
# No schema can say which models exist, or that a span must lie inside its text.
positive_data_acceptance.expected-statuses = ["2xx", "404", "413", "414", "422"]
negative_data_rejection.expected-statuses = ["4xx"]
"""


def documented(node):
    """A schema with its references followed, less the parts that are only for reading."""
    if "$ref" in node:
        return documented(SCHEMAS[node["$ref"].rpartition("/")[2]])
    rules = {k: v for k, v in node.items() if k not in ("description", "examples", "default")}
    if "properties" in rules:
        rules["properties"] = {k: documented(v) for k, v in rules["properties"].items()}
    if "items" in rules:
        rules["items"] = documented(rules["items"])
    return rules


def schema_to_rules(schema):
    return {
        "type": "object",
        "required": [name for name, field in schema.fields.items() if field.required],
        "additionalProperties": False,
        "properties": {name: field_to_rules(field) for name, field in schema.fields.items()},
    }


def field_to_rules(field):
    match field:
        case fields.Nested():
            return schema_to_rules(field.schema)
        case schemas.Items(limit=limit, item=item):
            return {
                "type": "array",
                "maxItems": limit,
                "items": field_to_rules(item) if item else {},
            }
        case schemas.Question(limit=limit):
            return {"type": "string", "minLength": 1, "maxLength": limit}
    kinds = {schemas.Text: "string", schemas.Number: "number", fields.Integer: "integer"}
    rules = {"type": [kinds[type(field)], "null"] if field.allow_none else kinds[type(field)]}
    match field.validate:
        case OneOf(choices=choices):
            rules["enum"] = [*choices, None] if field.allow_none else list(choices)
        case Range(min=least, max=most):
            rules |= {"minimum": least, "maximum": most}
        case Length(min=least):
            rules["minLength"] = least
    return rules


@pytest.mark.parametrize(
    ("name", "make"), [("TagRequest", schemas.tag_schema), ("BatchRequest", schemas.batch_schema)]
)
def test_the_documented_requests_are_the_validated_ones(name, make):
    assert documented(SCHEMAS[name]) == schema_to_rules(make(Settings()))


def test_the_documented_evaluation_is_the_validated_one():
    expected = schema_to_rules(schemas.evaluation_schema(Settings()))
    # A file has no `examples` field, and `qner.formats` checks the examples themselves.
    expected["required"] = ["examples"]
    expected["properties"]["examples"]["items"] = documented(SCHEMAS["Example"])
    assert documented(SCHEMAS["EvaluationRequest"]) == expected


def test_every_code_and_route_is_documented(client):
    assert SCHEMAS["Problem"]["properties"]["code"]["enum"] == list(STATUSES)
    served = {
        (rule.rule, method.lower())
        for rule in client.application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
        if rule.endpoint != "playground.asset"
    }
    assert served == {(path, method) for path, item in SPEC["paths"].items() for method in item}


def test_the_served_document_is_the_one_at_the_root(client):
    assert client.get("/openapi.yaml").data == FILE.read_bytes()


def test_schemathesis_finds_no_fault(live, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(SCHEMATHESIS)
    result = subprocess.run(
        [Path(sys.executable).with_name("st"), "run", f"{live.url}/openapi.yaml", "--no-color"],
        env={**os.environ, "NO_PROXY": "127.0.0.1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert live.metric("qner_requests_total", route="/tag", status="200") > 10
