package dev.millrace.cli;

import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import picocli.CommandLine.Option;

/** The flags of every command. */
final class CommonOptions {
    enum Format {
        text,
        json
    }

    @Option(
            names = "--storage",
            paramLabel = "DIR",
            description = "The storage root: a folder or a URI. Default: ./lake.")
    String storage = "lake";

    @Option(
            names = {"-o", "--output"},
            paramLabel = "FORMAT",
            description = "text or json.")
    Format output = Format.text;

    @Option(
            names = "--set",
            paramLabel = "KEY=VALUE",
            description = "A parameter, or a pipelines.* or spark.* setting.")
    Map<String, String> settings = new LinkedHashMap<>();

    @Option(
            names = {"-v", "--verbose"},
            description = "Shows Spark's log and stack traces.")
    void verbose(boolean on) {
        if (on) {
            Configurator.setRootLevel(Level.INFO);
        }
    }

    boolean isJson() {
        return output == Format.json;
    }
}
