package dev.millrace.cli.terminal;

/** A command that may start Spark in this process. */
public interface EmbeddedSparkCommand {
    /** Asked once the arguments are parsed. */
    default boolean runsSpark() {
        return true;
    }
}
