"""Renders the dbt package's macros with Jinja, given the little of dbt's context that they use."""
import peer

import pathlib
import types

import jinja2


class Returned(Exception):
    """dbt's return() leaves a macro by an exception too."""


def leave(value):
    raise Returned(value)


def relation(request, name):
    return types.SimpleNamespace(**{part: request[f"{name}.{part}"] for part in ("database", "schema", "identifier")})


def run(request):
    package = types.SimpleNamespace()
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    macros = environment.from_string(pathlib.Path(request["file"]).read_text(), {"return": leave, "trino_delta_clone": package}).module
    vars(package).update(vars(macros))
    arguments = [relation(request, name) for name in ("this", "defer") if f"{name}.database" in request]
    try:
        return [[str(getattr(macros, request["macro"])(*arguments))]]
    except Returned as returned:
        return [[returned.args[0]]]


peer.serve(run)
