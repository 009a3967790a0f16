package dev.millrace.engine.language;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.language.sql.Script;
import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.Snippet;
import dev.millrace.protocol.Json;
import dev.millrace.report.Place;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The code of a Python script or a Jupyter notebook, without what only a notebook server understands. */
record Notebook(boolean isSql, List<Snippet> cells) {
    private static final Pattern INSTALL = Pattern.compile("\\s*(# MAGIC\\s+)?[%!](pip|conda)\\s.*");
    private static final Pattern EXPORTED_MAGIC = Pattern.compile("# MAGIC\\s+%(\\w+).*");
    private static final Pattern CELL_MAGIC = Pattern.compile("\\s*%%?(\\w+)");

    static Notebook ofScript(Snippet file, Findings findings) {
        return new Notebook(false, List.of(python(file, findings)));
    }

    static Notebook ofJupyter(Snippet file, Findings findings) {
        JsonNode notebook = parse(file);
        JsonNode metadata = notebook.path("metadata");
        String language = metadata.path("application/vnd.databricks.v1+notebook")
                .path("language")
                .asText(metadata.at("/language_info/name").asText("python"))
                .toLowerCase(Locale.ROOT);
        if (!language.matches("python|sql")) {
            throw new ProblemException(
                    Reason.Unsupported, "This notebook is in " + language + ".", "Write it in Python or SQL.");
        }
        List<Snippet> cells = new ArrayList<>();
        for (int i = 0; i < notebook.path("cells").size(); i++) {
            JsonNode cell = notebook.path("cells").path(i);
            if (cell.path("cell_type").asText().equals("code")) {
                JsonNode source = cell.path("source");
                String text = source.isArray()
                        ? source.valueStream().map(JsonNode::asText).collect(Collectors.joining())
                        : source.asText();
                code(SourceFiles.text(text, Place.of(file.source().source() + " cell " + (i + 1))), language, findings)
                        .ifPresent(cells::add);
            }
        }
        return new Notebook(language.equals("sql"), cells);
    }

    private static JsonNode parse(Snippet file) {
        try {
            JsonNode notebook = Json.MAPPER.readTree(file.text());
            if (notebook.path("cells").isArray()) {
                return notebook;
            }
            throw notANotebook(file.source());
        } catch (JsonProcessingException e) {
            throw notANotebook(
                    e.getLocation() == null
                            ? file.source()
                            : file.placeOf(e.getLocation().getLineNr()));
        }
    }

    private static ProblemException notANotebook(Place place) {
        return new ProblemException(new Problem(
                Reason.SyntaxError,
                "This is not a Jupyter notebook, which is JSON with a list of cells.",
                "Export it again, and look for the marks of a merge conflict.",
                place));
    }

    private static Optional<Snippet> code(Snippet cell, String language, Findings findings) {
        Matcher magic = CELL_MAGIC.matcher(cell.text());
        Snippet code = cell;
        if (magic.lookingAt() && magic.group(1).equals(language)) {
            code = cell.withText(cell.text().replaceFirst("%%?\\w+ *", ""));
        } else if (magic.lookingAt()
                && !(language.equals("python") && magic.group(1).matches("pip|conda"))) {
            skipped(magic.group(1), cell.place(), findings);
            return Optional.empty();
        }
        return Optional.of(language.equals("sql") ? code : python(code, findings));
    }

    private static Snippet python(Snippet code, Findings findings) {
        String[] lines = code.text().split("\n", -1);
        for (int i = 0; i < lines.length; i++) {
            Matcher magic = EXPORTED_MAGIC.matcher(lines[i]);
            if (INSTALL.matcher(lines[i]).matches()) {
                findings.warn(
                        Reason.Ignored,
                        code.placeOf(i + 1),
                        "%pip installs nothing here.",
                        "Put the packages into the image, as Packages in docs/build/python.md shows.");
                lines[i] = "";
            } else if (magic.matches()) {
                skipped(magic.group(1), code.placeOf(i + 1), findings);
            }
        }
        return code.withText(String.join("\n", lines));
    }

    private static void skipped(String magic, Place place, Findings findings) {
        if (!magic.equals("md")) {
            findings.warn(Script.skippedCell("%" + magic, place));
        }
    }
}
