-- Debezium's envelope: the row before and after, the operation, and the position in the database's log.
CREATE OR REFRESH STREAMING TABLE customer_events
AS SELECT * FROM STREAM read_files(
  '${landing}', format => 'json',
  schemaHints => 'before STRUCT<id BIGINT, plan STRING, country STRING, last_login DATE>,
                  after STRUCT<id BIGINT, plan STRING, country STRING, last_login DATE>');

-- A delete has only the row before.
CREATE TEMPORARY VIEW customer_changes
AS SELECT row.*, op, lsn FROM (SELECT coalesce(after, before) AS row, op, source.lsn FROM STREAM customer_events);

CREATE OR REFRESH STREAMING TABLE customer_history (
  CONSTRAINT has_position EXPECT (lsn IS NOT NULL) ON VIOLATION QUARANTINE ROW
);

-- A login alone makes no new version.
CREATE FLOW keep_history AS AUTO CDC INTO customer_history
FROM STREAM customer_changes
KEYS (id)
APPLY AS DELETE WHEN op = 'd'
SEQUENCE BY lsn
COLUMNS * EXCEPT (op, lsn)
STORED AS SCD TYPE 2
TRACK HISTORY ON * EXCEPT (last_login);

CREATE OR REFRESH MATERIALIZED VIEW customers_by_plan
AS SELECT plan, count(*) AS customers FROM customer_history WHERE __END_AT IS NULL GROUP BY plan;
