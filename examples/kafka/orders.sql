CREATE OR REFRESH STREAMING TABLE order_records
COMMENT 'Every record of the topic, as it arrived'
AS SELECT partition, offset, timestamp, CAST(value AS STRING) AS json
FROM STREAM read_kafka(
  bootstrapServers => '${brokers}',
  subscribe => 'orders',
  startingOffsets => 'earliest',
  `kafka.security.protocol` => 'SASL_SSL',
  `kafka.sasl.mechanism` => 'PLAIN',
  `kafka.sasl.jaas.config` => 'org.apache.kafka.common.security.plain.PlainLoginModule required'
    || ' username="${user}" password="' || secret('kafka', 'password') || '";',
  `kafka.ssl.truststore.type` => 'PEM',
  `kafka.ssl.truststore.certificates` => secret('kafka', 'ca.crt')
);

CREATE OR REFRESH STREAMING TABLE orders (
  CONSTRAINT readable EXPECT (id IS NOT NULL AND amount IS NOT NULL) ON VIOLATION QUARANTINE ROW
)
AS SELECT parsed.*, partition, offset
FROM (SELECT *, from_json(json, 'id BIGINT, country STRING, amount DECIMAL(10, 2)') AS parsed FROM STREAM order_records);

CREATE OR REFRESH MATERIALIZED VIEW revenue
AS SELECT country, sum(amount) AS amount FROM orders GROUP BY country;
