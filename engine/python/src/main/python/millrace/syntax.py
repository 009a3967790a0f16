"""Compiles the cells on standard input without running them, and prints their errors. It needs no PySpark."""

import json
import sys


def _error(name: str, text: str) -> dict[str, object] | None:
    try:
        compile(text, name, "exec", dont_inherit=True)
    except SyntaxError as error:
        return {"name": name, "line": error.lineno, "message": error.msg}
    except (RecursionError, MemoryError):
        return {"name": name, "line": None, "message": "the code is nested too deeply"}
    return None


if __name__ == "__main__":
    errors = (_error(cell["name"], cell["text"]) for cell in json.load(sys.stdin))
    json.dump([error for error in errors if error], sys.stdout)
