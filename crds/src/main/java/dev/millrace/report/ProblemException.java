package dev.millrace.report;

import org.jspecify.annotations.Nullable;

/** A failure that the user can act on. Any other exception is a fault of Millrace or of its surroundings. */
public class ProblemException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    // Kept as plain fields, because an executor sends this exception to the driver.
    private final Reason reason;
    private final String what;
    private final String remedy;
    private final @Nullable String detail;
    private final @Nullable Place place;

    public ProblemException(Reason reason, String message, String remedy) {
        this(new Problem(reason, message, remedy, null));
    }

    public ProblemException(Problem problem) {
        this(problem, null, null);
    }

    public ProblemException(Problem problem, @Nullable String detail, @Nullable Throwable cause) {
        super(problem.toString(), cause);
        this.reason = problem.reason();
        this.what = problem.message();
        this.remedy = problem.remedy();
        this.place = problem.place();
        this.detail = detail;
    }

    public Problem problem() {
        return new Problem(reason, what, remedy, place);
    }

    /** Text that may hold row values: for the terminal and the driver's log, never for status. */
    public @Nullable String detail() {
        return detail;
    }
}
