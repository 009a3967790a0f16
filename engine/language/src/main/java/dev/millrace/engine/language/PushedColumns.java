package dev.millrace.engine.language;

/**
 * The rows that a push endpoint takes.
 *
 * @param ddl the columns that producers send
 * @param selectList those columns in SQL, each with its default in the place of NULL
 */
public record PushedColumns(String ddl, String selectList) {}
