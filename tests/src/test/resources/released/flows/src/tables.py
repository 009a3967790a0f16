from pyspark import pipelines as dp

LANDING = "viewfs://shop/landing"


@dp.table
def plain():
    return spark.readStream.schema("id bigint").json(f"{LANDING}/orders")


@dp.append_flow(target="plain", once=True)
def plain_history():
    return spark.read.option("header", True).csv(f"{LANDING}/history").selectExpr("bigint(id) AS id")


@dp.table
def loaded():
    return spark.readStream.format("cloudFiles").option("cloudFiles.format", "json").load(f"{LANDING}/orders")


dp.create_sink("exported", "delta", {"tableName": "outside.orders"})


@dp.append_flow(target="exported")
def export():
    return spark.readStream.table("orders").select("id")
