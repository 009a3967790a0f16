"""Prints the rows of a query on the Delta table `t`, as delta-rs reads it: each a JSON array."""

import json
import sys

import pyarrow as pa
from deltalake import DeltaTable, QueryBuilder

folder, query = sys.argv[1:]
rows = pa.table(QueryBuilder().register("t", DeltaTable(folder)).execute(query).read_all())
for row in rows.to_pylist():
    print(json.dumps(list(row.values()), separators=(",", ":"), default=str))
