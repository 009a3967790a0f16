CREATE STREAMING TABLE orders (CONSTRAINT paid EXPECT (amount > 0) ON VIOLATION QUARANTINE ROW)
AS SELECT id, town, amount, CAST(placed AS TIMESTAMP) AS placed
FROM STREAM read_files('viewfs://shop/landing/orders', format => 'json');

CREATE FLOW first_orders AS INSERT INTO ONCE orders BY NAME
SELECT id, town, amount, placed FROM read_files('viewfs://shop/landing/history', format => 'csv', header => true,
  schema => 'id BIGINT, town STRING, amount BIGINT, placed TIMESTAMP');

CREATE STREAMING TABLE typed (id INT, amount DECIMAL(10, 2))
AS SELECT id, amount FROM STREAM read_files('viewfs://shop/landing/orders', format => 'json');

CREATE STREAMING TABLE days;
CREATE FLOW backfill AS INSERT INTO ONCE days BY NAME SELECT * FROM archive WHERE day BETWEEN '${from}' AND '${to}';

CREATE STREAMING TABLE towns AS SELECT DISTINCT town FROM STREAM orders;
CREATE STREAMING TABLE totals AS SELECT town, sum(amount) AS amount FROM STREAM orders GROUP BY town;
CREATE STREAMING TABLE visits AS SELECT town, count(*) AS n FROM STREAM orders GROUP BY town, session_window(placed, '1 hour');
CREATE STREAMING TABLE payments AS SELECT id, method FROM STREAM read_files('viewfs://shop/landing/payments', format => 'csv', header => true,
  schema => 'id BIGINT, method STRING');
CREATE STREAMING TABLE paid AS SELECT o.id, o.town, p.method FROM STREAM orders o JOIN STREAM payments p ON o.id = p.id;

CREATE STREAMING TABLE stock;
CREATE FLOW count_stock AS AUTO CDC INTO stock FROM STREAM erp_stock WITH (readChangeFeed = true)
KEYS (sku) APPLY AS DELETE WHEN _change_type = 'delete' SEQUENCE BY _commit_version COLUMNS sku, qty;
CREATE STREAMING TABLE stock_now FLOW AUTO CDC FROM SNAPSHOT (SELECT * FROM erp_stock) KEYS (sku);

CREATE MATERIALIZED VIEW by_method REFRESH POLICY INCREMENTAL STRICT
AS SELECT method, avg(amount) AS amount FROM orders LEFT JOIN payments USING (id) GROUP BY method;
CREATE MATERIALIZED VIEW largest REFRESH POLICY INCREMENTAL STRICT
AS SELECT town, id FROM orders QUALIFY row_number() OVER (PARTITION BY town ORDER BY amount DESC) = 1;
CREATE MATERIALIZED VIEW skus (CONSTRAINT in_stock EXPECT (qty > 0) ON VIOLATION DROP ROW) REFRESH POLICY INCREMENTAL STRICT
AS SELECT sku, qty FROM stock UNION SELECT sku, qty FROM erp_stock;
