"""Changes to PySpark's and Delta's classes, through which the engine learns of reads and writes."""

import functools
from collections.abc import Callable
from typing import Any

from delta.tables import DeltaTable
from py4j.clientserver import JavaClient
from pyspark.sql import DataFrameWriter, SparkSession
from pyspark.sql.classic.dataframe import DataFrame
from pyspark.sql.utils import ForeachBatchFunction

from millrace import calls


def install() -> None:
    _watch_actions()
    _map_written_paths()
    _guard_other_threads()
    _complete_delta_names()


def _wrap(owner: type, names: tuple[str, ...], around: Callable[..., Any]) -> None:
    for name in names:
        method = getattr(owner, name)
        setattr(owner, name, functools.wraps(method)(functools.partialmethod(around, method)))  # type: ignore[arg-type]


def _watch_actions() -> None:
    """While a pipeline is validated its tables are empty stand-ins, so the engine must know who looks at their rows."""

    def action(self: DataFrame, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        calls.current().engine.takesRows(self._jdf)
        return method(self, *args, **kwargs)

    _wrap(DataFrame, ("collect", "count", "isEmpty", "tail", "toArrow", "toLocalIterator", "toPandas"), action)


def _map_written_paths() -> None:
    def write(self: DataFrameWriter, method: Callable[..., Any], /, path: Any = None, *args: Any, **kwargs: Any) -> Any:
        return method(self, path and calls.current().engine.mapped(path), *args, **kwargs)

    _wrap(DataFrameWriter, ("csv", "json", "orc", "parquet", "save", "text", "xml"), write)


def _guard_other_threads() -> None:
    """The engine guards the writes of its own calls. A thread or stream that code starts has another JVM thread."""
    guard = calls.current().engine.guard()

    def connect(self: JavaClient, method: Callable[..., Any], /) -> Any:
        connection = method(self)
        guard.install()
        return connection

    def take_batch(self: ForeachBatchFunction, method: Callable[..., Any], /, *args: Any) -> Any:
        guard.install()
        return method(self, *args)

    _wrap(JavaClient, ("_create_new_connection",), connect)
    _wrap(ForeachBatchFunction, ("call",), take_batch)


def _complete_delta_names() -> None:
    """Delta asks a catalog for names in three parts alone, and looks up all others in Spark's own."""
    for_name = DeltaTable.forName

    def by_full_name(sparkSession: SparkSession, tableOrViewName: str) -> Any:  # noqa: N803
        return for_name(sparkSession, calls.current().engine.fullName(tableOrViewName))

    DeltaTable.forName = by_full_name
