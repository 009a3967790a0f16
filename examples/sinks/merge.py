"""Keeps each device's latest reading in a Delta table outside the pipeline."""

from pyspark import pipelines as dp
from pyspark.sql import DataFrame


@dp.foreach_batch_sink
def latest(batch: DataFrame, batch_id: int) -> None:
    session = batch.sparkSession
    session.sql("CREATE TABLE IF NOT EXISTS serving.latest (device STRING, taken BIGINT, celsius DOUBLE)")
    batch.createOrReplaceTempView("arrived")
    # A batch that comes again, or late, holds nothing newer, and so changes nothing.
    session.sql("""
        MERGE INTO serving.latest old
        USING (SELECT device, max(taken) AS taken, max_by(celsius, taken) AS celsius FROM arrived GROUP BY device) new
        ON old.device = new.device
        WHEN MATCHED AND new.taken > old.taken THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *
    """)


@dp.append_flow(target="latest")
def to_latest() -> DataFrame:
    return spark.readStream.table("readings")
