package dev.millrace.engine.spark;

import org.apache.spark.sql.SparkSessionExtensions;

/** The functions and rules that one feature adds to every session. */
@FunctionalInterface
public interface SessionExtension {
    void addTo(SparkSessionExtensions extensions);
}
