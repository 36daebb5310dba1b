"""Lists what a program can be written against. To record a release: python -m tests.support.public_surface FILE"""

import json
import os
import sys
from pathlib import Path

import click

# Nothing connects on import, but the Celery app and the wiring insist on addresses.
UNUSED_SERVERS = {
    "NOVABERG_DATABASE_URL": "postgresql://127.0.0.1/unused",
    "NOVABERG_REDIS_URL": "redis://127.0.0.1",
    "NOVABERG_LLM_URL": "http://127.0.0.1",
}


def surface():
    from novaberg_app.app import create_app
    from novaberg_app.services import build
    from novaberg_app.settings import Settings
    from workers.tasks import app as celery

    app = create_app(build(Settings.from_env()))
    document = app.test_client().get("/openapi.json").json
    return {
        "routes": sorted(
            f"{method} {rule.rule}"
            for rule in app.url_map.iter_rules()
            for method in rule.methods - {"HEAD", "OPTIONS"}
        ),
        "fields": dict(_fields_of_operations(document)),
        "commands": sorted(_commands()),
        "settings": sorted(Settings().as_variables()),
        "tasks": sorted(name for name in celery.tasks if name.startswith("novaberg.")),
    }


def _fields_of_operations(document):
    for path, item in sorted(document["paths"].items()):
        for method, operation in sorted(item.items()):
            if method != "parameters":
                bodies = {"in": operation.get("requestBody", {})}
                bodies |= {code: body for code, body in operation["responses"].items() if code.startswith("2")}
                fields = {f"?{parameter.get('name')}" for parameter in operation.get("parameters", ())}
                for place, body in bodies.items():
                    for content in body.get("content", {}).values():
                        fields.update(_fields(content.get("schema", {}), place, document))
                yield f"{method.upper()} {path}", " ".join(sorted(fields))


def _fields(schema, prefix, document):
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for part in (*schema.get("allOf", ()), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _fields(part, prefix, document)
    for name, inner in schema.get("properties", {}).items():
        yield f"{prefix}.{name}"
        yield from _fields(inner, f"{prefix}.{name}", document)


def _commands(command=None, path="novaberg"):
    from novaberg_app.cli import main

    command = command or main
    yield path
    yield from (f"{path} {flag}" for parameter in command.params for flag in parameter.opts)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{path} {name}")


if __name__ == "__main__":
    os.environ.update(UNUSED_SERVERS)
    Path(sys.argv[1]).write_text(json.dumps(surface(), indent=0) + "\n", "utf-8")
