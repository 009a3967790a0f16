# A shop's sales, from two kinds of file to revenue by category. The sample files are in the runner image.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: retail
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: millrace.dev/v1alpha1
kind: Pipeline
metadata:
  name: retail
spec:
  storage: {claimName: retail}
  catalog: retail
  schema: silver
  configuration:
    landing: /opt/millrace/examples/retail/data
  requires:
    flows: [till-sales]
    expectations: [plausible-quantity]
  sources:
    - sql: |
        CREATE OR REFRESH STREAMING TABLE bronze.web_orders
        COMMENT 'The export of the web shop, as it arrived'
        AS SELECT * FROM STREAM read_files('${landing}/web', format => 'json');

        CREATE OR REFRESH STREAMING TABLE bronze.till_receipts
        COMMENT 'The export of the tills, as it arrived'
        AS SELECT * FROM STREAM read_files('${landing}/tills', format => 'csv');

        CREATE OR REFRESH STREAMING TABLE sales (
          CONSTRAINT has_id EXPECT (sale_id IS NOT NULL) ON VIOLATION DROP ROW,
          CONSTRAINT has_price EXPECT (price > 0)
        ) COMMENT 'One row for each sale, from every channel';

        CREATE FLOW web_sales AS INSERT INTO sales BY NAME
        SELECT order_id AS sale_id, 'web' AS channel, upper(trim(customer.country)) AS country,
               timestamp(placed_at) AS sold_at, sku, int(quantity) AS quantity, CAST(price AS DECIMAL(9, 2)) AS price
        FROM STREAM(bronze.web_orders);

        CREATE TEMPORARY VIEW products AS
        SELECT * FROM read_files('${landing}/products.csv', format => 'csv');

        CREATE OR REFRESH MATERIALIZED VIEW gold.revenue_by_category AS
        SELECT category, count(*) AS sales, sum(quantity) AS units, sum(quantity * price) AS revenue
        FROM sales JOIN products USING (sku)
        GROUP BY category;
---
# A team can add a flow to a table without touching the Pipeline.
apiVersion: millrace.dev/v1alpha1
kind: Flow
metadata:
  name: till-sales
spec:
  pipelineRef: {name: retail}
  name: till_sales
  target: {name: sales}
  query: |
    SELECT receipt AS sale_id, 'store' AS channel, country,
           timestamp(sold_at) AS sold_at, sku, int(quantity) AS quantity, CAST(price AS DECIMAL(9, 2)) AS price
    FROM STREAM(bronze.till_receipts)
---
# And a rule. The rows that break this one are kept in retail.silver.sales_quarantine.
apiVersion: millrace.dev/v1alpha1
kind: Expectation
metadata:
  name: plausible-quantity
spec:
  pipelineRef: {name: retail}
  name: plausible_quantity
  datasets: [sales]
  condition: quantity BETWEEN 1 AND 100
  action: Quarantine
