package dev.millrace.engine.python;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.millrace.engine.language.PythonReader;
import dev.millrace.engine.model.Definitions;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.Scope;
import dev.millrace.protocol.Json;
import dev.millrace.report.Place;
import dev.millrace.report.ProblemException;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** Has Python compile the files and run nothing, so they declare nothing either. */
public record PythonSyntax(Map<String, String> settings) implements PythonReader {
    @Override
    public boolean read(List<File> files, Scope scope, Definitions.Builder out, Findings findings) {
        findings.check(files.get(0).place(), () -> {
            for (JsonNode error : errors(
                    files.stream().flatMap(file -> Cell.of(file).stream()).toList())) {
                Place place = new Place(
                        error.path("name").asText(),
                        error.path("line").isInt() ? error.path("line").asInt() : null,
                        null);
                findings.error(new ProblemException(
                        PythonErrors.syntaxError(error.path("message").asText(), place)));
            }
        });
        return true;
    }

    private JsonNode errors(List<Cell> cells) {
        Interpreter interpreter = Interpreter.of(settings);
        Process process = interpreter.start(
                "millrace.syntax", List.of(), builder -> builder.redirectError(ProcessBuilder.Redirect.DISCARD));
        try {
            Json.MAPPER.writeValue(process.getOutputStream(), cells);
            return Json.MAPPER.readValue(process.getInputStream(), ArrayNode.class);
        } catch (IOException e) {
            throw new ProblemException(interpreter.unusable("cannot check it"), null, e);
        } finally {
            process.destroyForcibly();
        }
    }
}
