package dev.millrace.engine.flows.incremental.internal;

/**
 * A value that is kept for each group, and of which aggregates are made: an average is a sum and a count.
 *
 * @param expression what each row gives to it; for {@link Kind#OPAQUE}, the aggregate itself
 */
public record PartialAggregate(Kind kind, StepExpression expression) {
    public enum Kind {
        /** A sum from which a row can be taken out again. */
        EXACT_SUM,
        /** A sum that rounds: after 1e20 has come and gone, the 1 that was there before is lost. */
        ROUNDED_SUM,
        MIN,
        MAX,
        /** Known only from all rows of the group. */
        OPAQUE
    }
}
