CREATE OR REFRESH MATERIALIZED VIEW totals AS SELECT count(*) AS orders FROM retail.${source}.orders;
