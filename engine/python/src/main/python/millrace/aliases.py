"""Puts this package where code written for Databricks looks for it."""

import sys

import pyspark

from millrace import dbutils, pipelines


def install() -> None:
    for name, module in (("pipelines", pipelines), ("dbutils", dbutils)):
        sys.modules[f"pyspark.{name}"] = module
        setattr(pyspark, name, module)
