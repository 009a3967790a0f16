package dev.millrace.connector.api;

import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.List;

/** A read names a connector that no jar has. */
public final class UnknownConnectorException extends ProblemException {
    private static final long serialVersionUID = 1L;

    UnknownConnectorException(String name, List<String> installed) {
        super(
                name.startsWith("read_") ? Reason.InvalidQuery : Reason.Unsupported,
                "There is no connector for " + name + ".",
                Suggestions.orElse(
                        name,
                        installed.stream()
                                .map(known -> name.startsWith("read_") ? "read_" + known : known)
                                .toList(),
                        "Use one of " + String.join(", ", installed) + "; or " + Connectors.ADD_JAR));
    }

    private UnknownConnectorException(Problem problem) {
        super(problem);
    }

    public UnknownConnectorException at(Place place) {
        return new UnknownConnectorException(problem().orAt(place));
    }
}
