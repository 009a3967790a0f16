package dev.millrace.runner.update;

import dev.millrace.lineage.PipelineGraph;
import dev.millrace.report.Backlog;
import dev.millrace.report.ErrorLines;
import dev.millrace.report.FlowState;
import dev.millrace.report.Problem;
import dev.millrace.report.Technique;
import dev.millrace.report.UpdateState;
import dev.millrace.runner.graph.FlowId;
import dev.millrace.runner.graph.Graph;
import dev.millrace.runner.graph.Rule;
import dev.millrace.runner.incremental.Recompute;
import dev.millrace.runner.lineage.ColumnLineage;
import dev.millrace.runner.lineage.Description;
import dev.millrace.runner.quality.Counts;
import dev.millrace.runner.secret.Redaction;
import dev.millrace.runner.storage.TableName;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What happens in an update. The report, the terminal and the driver's log are all views of these. */
public sealed interface Event {
    /** A line for a log. It may hold row values. */
    String describe();

    /** The same event, without any secret in its texts. */
    default Event redacted() {
        return this;
    }

    record StateChanged(UpdateState state) implements Event {
        @Override
        public String describe() {
            return "The update is " + state + ".";
        }
    }

    /**
     * The definition is valid.
     *
     * @param plans the flows' analysed plans as text, if the update has made them in order to run
     */
    record Planned(Graph graph, ColumnLineage columns, Map<FlowId, String> plans) implements Event {
        public PipelineGraph description() {
            return Description.of(graph, columns);
        }

        @Override
        public String describe() {
            return "The pipeline has %d tables and %d flows."
                    .formatted(graph.tables().size(), graph.flows().size());
        }
    }

    record FlowChanged(
            FlowId flow, FlowState state, @Nullable String message) implements Event {
        @Override
        public String describe() {
            return flow.name() + " is " + state + (message == null ? "." : ": " + message);
        }

        @Override
        public Event redacted() {
            return new FlowChanged(flow, state, message == null ? null : Redaction.of(message));
        }
    }

    /** The total is all that the flow has committed in this update. */
    record FlowProgressed(FlowId flow, Technique technique, Counts total) implements Event {
        @Override
        public String describe() {
            return "%s has written %d rows.".formatted(flow.name(), total.get(Counts.OUTPUT));
        }
    }

    /** A row has violated a rule that fails the flow. No commit has that count. */
    record RuleFailed(FlowId flow, Rule rule) implements Event {
        @Override
        public String describe() {
            return "The expectation %s has stopped %s.".formatted(rule.name(), flow.name());
        }
    }

    record Lagged(FlowId flow, Backlog backlog) implements Event {
        @Override
        public String describe() {
            return "The backlog of %s was measured.".formatted(flow.name());
        }
    }

    /** The flow has computed all rows of its materialized view. */
    record Recomputed(FlowId flow, Recompute why) implements Event {
        @Override
        public String describe() {
            return "%s was recomputed. %s".formatted(flow.name(), why.message());
        }
    }

    /** A repair or an adoption has been carried out, in this attempt or an earlier one. The message holds no value of a row. */
    record Acted(Action action, TableName dataset, String message) implements Event {
        enum Action {
            QUARANTINE,
            RESET_CHECKPOINT,
            STATEMENT,
            BACKFILL,
            ADOPT
        }

        @Override
        public String describe() {
            return message;
        }
    }

    record FlowRetrying(FlowId flow, Problem problem, Duration delay) implements Event {
        @Override
        public String describe() {
            return "%s is tried again in %d s: %s".formatted(flow.name(), delay.toSeconds(), problem.message());
        }

        @Override
        public Event redacted() {
            return new FlowRetrying(flow, Redaction.of(problem), delay);
        }
    }

    record Warned(Problem problem) implements Event {
        @Override
        public String describe() {
            return "Warning: " + problem;
        }

        @Override
        public Event redacted() {
            return new Warned(Redaction.of(problem));
        }
    }

    /** The detail may hold row values, and so stays out of the report. */
    record Failed(Problem problem, @Nullable String detail) implements Event {
        @Override
        public String describe() {
            return ErrorLines.of(problem, detail);
        }

        @Override
        public Event redacted() {
            return new Failed(Redaction.of(problem), detail == null ? null : Redaction.of(detail));
        }
    }

    /** A line that the pipeline's Python code has written. It stays out of the report. */
    record Printed(String line) implements Event {
        @Override
        public String describe() {
            return line;
        }

        @Override
        public Event redacted() {
            return new Printed(Redaction.of(line));
        }
    }
}
