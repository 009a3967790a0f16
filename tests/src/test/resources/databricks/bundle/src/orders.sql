CREATE OR REFRESH MATERIALIZED VIEW orders AS
SELECT id, '${region}' AS region FROM range(3);
