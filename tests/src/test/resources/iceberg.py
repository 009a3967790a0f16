"""Sends numbers to an Iceberg table, or with the setting step=read streams them back from it."""

from pyspark import pipelines as dp
from pyspark.sql import SparkSession

spark = SparkSession.active()

if spark.conf.get("step") == "write":

    @dp.foreach_batch_sink
    def to_iceberg(batch, _number):
        table = batch.writeTo("ice.db.numbers").using("iceberg")
        table.append() if batch.sparkSession.catalog.tableExists("ice.db.numbers") else table.create()

    @dp.append_flow(target="to_iceberg")
    def landed():
        return spark.readStream.schema("n long").json(spark.conf.get("landing"))

else:

    @dp.table
    def numbers():
        return spark.readStream.format("iceberg").load("ice.db.numbers")
