"""Runs the dbt package's macros with Jinja, given the little of dbt's context that they use."""
import peer

import pathlib
import sys
import types

import jinja2.sandbox
import trino

MACROS, SERVER = sys.argv[1:]
ENVIRONMENT = jinja2.sandbox.SandboxedEnvironment(undefined=jinja2.StrictUndefined, extensions=["jinja2.ext.do"])
TEMPLATES = [ENVIRONMENT.from_string(file.read_text()) for file in pathlib.Path(MACROS).glob("*.sql")]


class Returned(Exception):
    """dbt's return() leaves a macro by an exception too."""


def leave(value):
    raise Returned(value)


def refuse(message):
    raise ValueError(message)


def run_query(sql):
    with trino.dbapi.connect(SERVER, user="user") as connection:
        cursor = connection.cursor()
        rows = cursor.execute(sql).fetchall()
        return types.SimpleNamespace(rows=[{column.name: value for column, value in zip(cursor.description, row)} for row in rows])


def run(request):
    """Answers with the lines that the macro has printed, or else with its value."""
    package = types.SimpleNamespace()
    printed = []
    context = {
        "trino_delta_clone": package,
        "return": leave,
        "exceptions": types.SimpleNamespace(raise_compiler_error=refuse),
        "run_query": run_query,
        "print": printed.append,
        "target": request.get("target"),
    }
    for template in TEMPLATES:
        vars(package).update(vars(template.make_module(context)))
    try:
        value = str(getattr(package, request["macro"])(**request["arguments"]))
    except Returned as returned:
        value = returned.args[0]
    return [[line] for line in "\n".join(printed).splitlines()] or [[value]]


peer.serve(run)
