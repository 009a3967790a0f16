CREATE OR REFRESH STREAMING TABLE readings (CONSTRAINT has_device EXPECT (device IS NOT NULL) ON VIOLATION DROP ROW)
AS SELECT device, taken, celsius
FROM STREAM read_files('${landing}', format => 'json', schema => 'device STRING, taken BIGINT, celsius DOUBLE');
