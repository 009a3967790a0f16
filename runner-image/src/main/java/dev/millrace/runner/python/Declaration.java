package dev.millrace.runner.python;

import com.fasterxml.jackson.databind.JsonNode;
import dev.millrace.report.Place;
import dev.millrace.runner.definition.ColumnChoice;
import dev.millrace.runner.definition.Scope;
import dev.millrace.runner.definition.Snippet;
import dev.millrace.runner.sql.Names;
import dev.millrace.runner.sql.Parameters;
import dev.millrace.runner.storage.TableName;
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
        return scope.qualify(Names.parts(text(field), place));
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
