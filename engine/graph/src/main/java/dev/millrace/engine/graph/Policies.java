package dev.millrace.engine.graph;

import dev.millrace.engine.model.Findings;
import dev.millrace.engine.model.FunctionDefinition;
import dev.millrace.engine.model.Policy;
import dev.millrace.engine.model.PolicyClause;
import dev.millrace.engine.model.Snippet;
import dev.millrace.engine.model.TableName;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.policy.internal.FunctionBodies;
import dev.millrace.engine.spark.dialect.Parsers;
import dev.millrace.report.Problem;
import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.functions;

/** Gives each dataset the policy that its clauses and the pipeline's functions make. */
final class Policies {
    private final Map<TableName, FunctionDefinition> functions = new HashMap<>();

    Policies(List<FunctionDefinition> declared, Findings findings) {
        for (FunctionDefinition function : declared) {
            FunctionDefinition first = functions.putIfAbsent(function.name(), function);
            if (first != null) {
                findings.error(
                        Reason.DuplicateName,
                        function.place(),
                        "The function %s is already declared at %s.".formatted(function.name(), first.place()),
                        "Rename one of them.");
            }
            findings.check(function.place(), () -> gather(function, new HashMap<>(), List.of()));
        }
    }

    /** The policy with this clause added. */
    Policy add(Policy policy, PolicyClause.On written) {
        PolicyClause clause = written.clause();
        FunctionDefinition function = find(written.scope().qualify(clause.function()));
        String column = clause.column();
        if (function.parameters().size() != clause.arguments().size()) {
            throw new ProblemException(
                    Reason.InvalidDefinition,
                    "The function %s has %d parameters, and is given %d."
                            .formatted(
                                    function.name(),
                                    function.parameters().size(),
                                    clause.arguments().size()),
                    column == null
                            ? "List a column or a constant for each after ON."
                            : "A mask gets its own column, and then those of USING COLUMNS (...).");
        } else if (column == null
                ? policy.filter() != null
                : policy.masks().containsKey(column.toLowerCase(Locale.ROOT))) {
            throw new ProblemException(
                    Reason.DuplicateName,
                    column == null
                            ? written.dataset() + " already has a row filter."
                            : "The column " + column + " already has a mask.",
                    "Join the two in one function.");
        }
        Map<String, Policy.Function> needed = new HashMap<>(policy.functions());
        gather(function, needed, List.of());
        Policy.Call call = new Policy.Call(function.name().toString(), clause.arguments());
        Map<String, Policy.Call> masks = new HashMap<>(policy.masks());
        if (column != null) {
            masks.put(column.toLowerCase(Locale.ROOT), call);
        }
        return new Policy(column == null ? call : policy.filter(), masks, Set.of(), needed, null);
    }

    private FunctionDefinition find(TableName name) {
        return Optional.ofNullable(functions.get(name))
                .orElseThrow(() -> new ProblemException(
                        Reason.InvalidDefinition,
                        "The pipeline declares no function " + name + ".",
                        Suggestions.orElse(
                                name.toString(),
                                functions.keySet().stream()
                                        .map(TableName::toString)
                                        .toList(),
                                "Declare it in one of the pipeline's SQL sources, with CREATE FUNCTION.")));
    }

    private void gather(FunctionDefinition function, Map<String, Policy.Function> needed, List<TableName> callers) {
        if (callers.contains(function.name())) {
            throw new ProblemException(new Problem(
                    Reason.DependencyCycle,
                    "The function " + function.name() + " calls itself.",
                    "Write it without that call.",
                    function.place()));
        } else if (!needed.containsKey(function.name().toString())) {
            Policy.Function parsed = parsed(function);
            try {
                FunctionBodies.tables(parsed);
            } catch (ProblemException e) {
                throw new ProblemException(new Problem(
                        e.problem().reason(), e.problem().message(), e.problem().remedy(), function.place()));
            }
            List<TableName> path =
                    Stream.concat(callers.stream(), Stream.of(function.name())).toList();
            FunctionBodies.calls(parsed).stream()
                    .flatMap(name -> Stream.ofNullable(functions.get(name)))
                    .forEach(called -> gather(called, needed, path));
            needed.put(function.name().toString(), parsed);
        }
    }

    /** Throws if a part does not parse. */
    static Policy.Function parsed(FunctionDefinition function) {
        Snippet body = function.body();
        Snippet returns = function.returns();
        Parsers.expression(body.withText("(" + body.text() + ")"));
        return new Policy.Function(
                function.name().table(),
                function.parameters().stream()
                        .map(each -> new Policy.Parameter(
                                each.name(), Parsers.type(each.type()).sql()))
                        .toList(),
                returns == null ? null : Parsers.type(returns).sql(),
                body.text(),
                function.scope().catalog(),
                function.scope().schema());
    }
}
