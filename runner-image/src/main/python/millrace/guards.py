"""Changes to PySpark's and Delta's classes, through which the engine learns of reads and writes."""

import functools
from collections.abc import Callable
from typing import Any

from delta.tables import DeltaTable
from pyspark.sql import DataFrameWriter, SparkSession
from pyspark.sql.classic.dataframe import DataFrame

from millrace import calls


def install() -> None:
    _watch_actions()
    _guard_writes()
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


def _guard_writes() -> None:
    def write(self: DataFrameWriter, method: Callable[..., Any], /, path: Any = None, *args: Any, **kwargs: Any) -> Any:
        return method(self, path and calls.current().engine.writablePath(path), *args, **kwargs)

    def write_table(self: DataFrameWriter, method: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        calls.current().engine.writesTo(args[0] if args else kwargs.get("name") or kwargs.get("tableName", ""))
        return method(self, *args, **kwargs)

    _wrap(DataFrameWriter, ("csv", "json", "orc", "parquet", "save", "text", "xml"), write)
    _wrap(DataFrameWriter, ("insertInto", "saveAsTable"), write_table)


def _complete_delta_names() -> None:
    """Delta asks a catalog for names in three parts alone, and looks up all others in Spark's own."""
    for_name = DeltaTable.forName

    def by_full_name(sparkSession: SparkSession, tableOrViewName: str) -> Any:  # noqa: N803
        return for_name(sparkSession, calls.current().engine.fullName(tableOrViewName))

    DeltaTable.forName = by_full_name
