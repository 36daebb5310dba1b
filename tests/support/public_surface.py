"""Lists what a program can be written against. To record a release: python -m tests.support.public_surface FILE"""

import ast
import dataclasses
import importlib
import inspect
import json
import os
import pkgutil
import sys
from pathlib import Path

import click

PACKAGES = ("novaberg_app", "workers")
# Nothing connects on import, but the Celery app and the wiring insist on addresses.
UNUSED_SERVERS = {
    "NOVABERG_DATABASE_URL": "postgresql://127.0.0.1/unused",
    "NOVABERG_REDIS_URL": "redis://127.0.0.1",
    "NOVABERG_LLM_URL": "http://127.0.0.1",
}


def surface(wanted=None):
    """With `wanted`, a recorded surface, its names are looked up wherever they are defined now."""
    from novaberg_app.app import create_app
    from novaberg_app.services import build
    from novaberg_app.settings import Settings
    from workers.tasks import app as celery

    app = create_app(build(Settings.from_env()))
    document = app.test_client().get("/openapi.json").json
    return {
        "names": _looked_up(wanted["names"] if wanted else _defined_names()),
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


def _defined_names():
    for package in map(importlib.import_module, PACKAGES):
        found = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for module in (package, *(importlib.import_module(each.name) for each in found if "__" not in each.name)):
            body = ast.parse(Path(module.__file__).read_text("utf-8")).body
            for name in sorted({*_public_names_in(body), *getattr(module, "__all__", ())} - {"log"}):
                yield f"{module.__name__}:{name}"
            for node in body:
                if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                    yield from (f"{module.__name__}:{node.name}.{member}" for member in _public_names_in(node.body))


def _public_names_in(body):
    for node in body:
        targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
        names = [each.id for target in targets for each in ast.walk(target) if isinstance(each, ast.Name)]
        names += [node.name] if isinstance(node, ast.FunctionDef | ast.ClassDef) else []
        yield from (name for name in names if not name.startswith("_"))


def _looked_up(names):
    """Each name that exists, with its parameters if it is a function or class of the project."""
    found = {}
    for name in names:
        module, _, path = name.partition(":")
        try:
            value = importlib.import_module(module)
            for part in path.split("."):
                value = None if part in _declared_on(value) else getattr(value, part)
        except (ImportError, AttributeError):
            continue
        found[name] = _parameters(value)
    return found


def _declared_on(owner):
    """Fields of dataclasses, schemas and protocols, which are no attributes of their class."""
    if not inspect.isclass(owner):
        return ()
    fields = [field.name for field in dataclasses.fields(owner)] if dataclasses.is_dataclass(owner) else []
    annotated = [name for base in owner.__mro__ for name in inspect.get_annotations(base)]
    return [*fields, *annotated, *getattr(owner, "_declared_fields", ())]


def _parameters(value):
    """As "name", with "=" after one that may be left out, and "*" in front of one that has to be named."""
    if not callable(value) or not (getattr(value, "__module__", None) or "").startswith(PACKAGES):
        return None
    try:
        parameters = inspect.signature(value).parameters.values()
    except ValueError:
        return None
    marks = {
        inspect.Parameter.KEYWORD_ONLY: "*",
        inspect.Parameter.VAR_POSITIONAL: "...",
        inspect.Parameter.VAR_KEYWORD: "*...",
    }
    return " ".join(
        marks.get(each.kind, "") + each.name + ("" if each.default is each.empty else "=") for each in parameters
    )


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
    recorded = json.loads(Path(sys.argv[2]).read_text("utf-8")) if sys.argv[2:] else None
    Path(sys.argv[1]).write_text(json.dumps(surface(recorded), indent=0) + "\n", "utf-8")
