"""Runs a pipeline's source files, each as a script."""

import builtins
import json
import os
import sys
from pathlib import Path
from typing import Any

from pyspark import SparkConf, SparkContext, SparkFiles

from millrace import aliases, calls, declarations, guards, modules, places
from millrace.dbutils import DBUtils
from millrace.session import PipelineSession


def start(gateway: Any, java_context: Any, plan_json: str) -> None:
    """Joins the engine's Spark, and gives it the function that runs one file."""
    plan = json.loads(plan_json)
    context = SparkContext(gateway=gateway, jsc=java_context, conf=SparkConf(_jconf=java_context.getConf()))
    context.environment["PYTHONPATH"] = os.environ["PYTHONPATH"]
    aliases.install()
    vars(builtins).update(spark=PipelineSession(context), sc=context, dbutils=DBUtils(), display=_display)
    guards.install()

    codes = (cell["text"] for file in plan["files"] for cell in file["cells"])
    # Spark serves a file for as long as it lives, and refuses the same name from another folder.
    archive = modules.pack(codes, plan["folders"], Path(SparkFiles.getRootDirectory(), "millrace"))
    if archive:
        path = sys.path[:]
        context.addPyFile(str(archive))
        # Here the files themselves are imported, so that they find what lies beside them.
        sys.path[:] = path
    # Last, so that a file which happens to be called types.py or dlt.py hides nothing.
    sys.path.extend(plan["folders"])
    places.scratch_folders.extend(plan["scratch"])
    declarations.sources = {file["path"] for file in plan["files"]}
    calls.current().engine.give(calls.Function(lambda index: _run(plan["files"][index])))


def _run(file: dict[str, Any]) -> None:
    names = {"__name__": "__main__", "__file__": file["path"], "__package__": _package(Path(file["path"]))}
    for cell in file["cells"]:
        exec(compile(cell["text"], cell["name"], "exec", dont_inherit=True), names)


def _package(file: Path) -> str:
    """The package that the file is in, so that its relative imports work as they do when it is imported."""
    names = []
    for folder in file.parents:
        if not (folder / "__init__.py").exists():
            break
        names.append(folder.name)
    return ".".join(reversed(names))


def _display(*args: object, **kwargs: object) -> None:
    """A pipeline has no notebook to show anything in."""
