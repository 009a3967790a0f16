"""The Python process of one update. It ends when the engine closes its standard input, or dies."""

import faulthandler
import functools
import os
import signal
import sys
import threading

SPARK_VERSION = "4.1."
LOWEST_PYTHON = (3, 11)
UNFIT = 3
STACK_BYTES = 256 << 20


def _require_pyspark() -> None:
    try:
        import pyspark
    except ImportError:
        sys.exit(UNFIT)
    if sys.version_info < LOWEST_PYTHON or not pyspark.__version__.startswith(SPARK_VERSION):
        sys.exit(UNFIT)


def main() -> None:
    # A process group of its own: Ctrl-C is the engine's to handle, and the group can be ended as a whole.
    os.setsid()
    with open(sys.argv[1], "w") as last_words:
        faulthandler.enable(last_words)
        faulthandler.register(signal.SIGTERM, last_words, chain=True)
        _require_pyspark()
        _serve()


def _serve() -> None:
    from pyspark.java_gateway import ensure_callback_server_started, launch_gateway
    from pyspark.logger import PySparkLogger

    from millrace import calls, loader

    # A function that reads a dataset declared after it has that one traced inside its own call, and so on.
    sys.setrecursionlimit(100_000)
    threading.stack_size(STACK_BYTES)
    # The engine reports these errors. PySpark would also log each, with its trace.
    for name in ("DataFrameQueryContextLogger", "SQLQueryContextLogger"):
        PySparkLogger.getLogger(name).disabled = True

    os.environ["PYSPARK_PYTHON"] = sys.executable
    gateway = launch_gateway()  # type: ignore[no-untyped-call]
    gateway.python_parameters.auth_token = os.environ.pop("PYSPARK_GATEWAY_SECRET")
    ensure_callback_server_started(gateway)  # type: ignore[no-untyped-call]

    # The user's code gets an empty input, where it would otherwise wait for ever on this one.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    gateway.entry_point.ready(calls.Function(functools.partial(loader.start, gateway)))
    os.read(lifeline, 1)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    main()
