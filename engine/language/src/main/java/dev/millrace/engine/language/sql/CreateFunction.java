package dev.millrace.engine.language.sql;

import dev.millrace.engine.model.FunctionDefinition;
import dev.millrace.engine.model.Scope;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableName;
import dev.millrace.report.Place;
import dev.millrace.report.Reason;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads what follows CREATE FUNCTION. */
final class CreateFunction {
    private static final String[] AFTER_TYPE = {
        ",", "COMMENT", "DEFAULT", "LANGUAGE", "DETERMINISTIC", "NOT", "CONTAINS", "READS", "RETURN", "AS"
    };

    private CreateFunction() {}

    static FunctionDefinition read(TokenCursor in, Scope scope, Place place) {
        in.accept("IF", "NOT", "EXISTS");
        TableName name = scope.qualify(in.parts());
        List<FunctionDefinition.Parameter> parameters = in.list(() -> parameter(in));
        if (parameters.stream()
                        .map(each -> each.name().toLowerCase(Locale.ROOT))
                        .distinct()
                        .count()
                < parameters.size()) {
            throw in.error(
                    Reason.DuplicateName, "Two parameters of " + name + " have one name.", "Rename one of them.");
        } else if (in.at("RETURNS", "TABLE")) {
            throw in.unsupported("A function that returns a table", "Write a view.");
        }
        Snippet returns = in.accept("RETURNS") ? type(in) : null;
        while (!in.accept("RETURN")) {
            characteristic(in);
        }
        return new FunctionDefinition(name, parameters, returns, in.rest("an expression"), scope, place);
    }

    private static FunctionDefinition.Parameter parameter(TokenCursor in) {
        FunctionDefinition.Parameter parameter = new FunctionDefinition.Parameter(in.name(), type(in));
        if (in.at("DEFAULT")) {
            throw in.unsupported("A parameter's DEFAULT", "Give the value where the function is used.");
        } else if (in.accept("COMMENT")) {
            in.string();
        }
        return parameter;
    }

    private static Snippet type(TokenCursor in) {
        return in.until("a type", () -> in.atAny(AFTER_TYPE), ItemList::typeNesting);
    }

    private static void characteristic(TokenCursor in) {
        if (in.accept("COMMENT")) {
            in.string();
        } else if (in.at("AS") || (in.at("LANGUAGE") && !in.at("LANGUAGE", "SQL"))) {
            throw in.unsupported("A function in another language than SQL", "Write RETURN and an expression.");
        } else if (Stream.of("LANGUAGE SQL", "DETERMINISTIC", "NOT DETERMINISTIC", "CONTAINS SQL", "READS SQL DATA")
                .noneMatch(words -> in.accept(words.split(" ", -1)))) {
            throw in.expected("RETURN", "RETURN", "RETURNS");
        }
    }
}
