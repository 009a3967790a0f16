"""Sends readings that are too warm to a Delta table and to PostgreSQL, from one read of the stream."""

from delta.tables import DeltaTable
from pyspark import pipelines as dp
from pyspark.sql import DataFrame


@dp.foreach_batch_sink
def alarms(batch: DataFrame, batch_id: int) -> None:
    batch.persist()
    try:
        # If PostgreSQL is down the batch comes again, so this write adds only what is missing.
        spark.sql("CREATE TABLE IF NOT EXISTS serving.alarms (device STRING, taken BIGINT, celsius DOUBLE)")
        DeltaTable.forName(spark, "serving.alarms").alias("old").merge(
            batch.alias("new"), "old.device = new.device AND old.taken = new.taken"
        ).whenNotMatchedInsertAll().execute()

        login = {key: dbutils.secrets.get("postgres", key) for key in ("user", "password")}
        batch.write.jdbc(spark.conf.get("postgres.url"), "alarms", mode="append", properties=login)
    finally:
        batch.unpersist()


@dp.append_flow(target="alarms")
def to_alarms() -> DataFrame:
    return spark.readStream.table("readings").where("celsius > 8")
