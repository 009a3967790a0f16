package dev.millrace.engine.python;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.engine.language.sql.NameParser;
import dev.millrace.engine.language.sql.Parameters;
import dev.millrace.engine.model.ColumnChoice;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableName;
import dev.millrace.report.Place;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.Column;

/**
 * The arguments of one call of the Python API.
 *
 * @param objects the columns and functions to which the fields refer by number
 */
record Declaration(JsonNode fields, List<Object> objects, Scope scope, Place place) {
    boolean has(String field) {
        return fields.has(field);
    }

    String text(String field) {
        return fields.path(field).asText();
    }

    boolean flag(String field) {
        return fields.path(field).asBoolean();
    }

    TableName name(String field) {
        return scope.qualify(NameParser.parts(text(field), place));
    }

    List<String> list(String field) {
        return texts(fields.path(field));
    }

    Map<String, String> map(String field) {
        Map<String, String> map = new LinkedHashMap<>();
        fields.path(field)
                .properties()
                .forEach(entry -> map.put(entry.getKey(), entry.getValue().asText()));
        return map;
    }

    ColumnChoice choice(String field) {
        return ColumnChoice.of(
                texts(fields.path(field).path("only")), texts(fields.path(field).path("except")), place);
    }

    Optional<Snippet> expression(String field) {
        return Optional.ofNullable(fields.get(field))
                .map(given -> given.has("column")
                        ? Snippet.of((Column) objects.get(given.get("column").asInt()), place)
                        : sql(given.path("text").asText()));
    }

    Snippet sql(String text) {
        return new Parameters(scope.settings(), null).fill(Snippet.at(text, place));
    }

    PythonFunction function() {
        return (PythonFunction) objects.get(fields.path("function").asInt());
    }

    private static List<String> texts(JsonNode list) {
        return list.valueStream().map(JsonNode::asText).toList();
    }
}
