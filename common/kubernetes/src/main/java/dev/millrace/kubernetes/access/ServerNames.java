package dev.millrace.kubernetes.access;

/** The names that the chart gives Millrace's own servers. */
public final class ServerNames {
    /** The operator's service account, and its pods' {@link #NAME_LABEL}. */
    public static final String OPERATOR = "millrace";

    /** The query service's account, its pods' {@link #NAME_LABEL}, and the audience of its callers' tokens. */
    public static final String QUERY = "millrace-query";

    /** The audience of the tokens of the console's users. */
    public static final String CONSOLE = "millrace-console";

    /** What their Services select pods by. */
    public static final String NAME_LABEL = "app.kubernetes.io/name";

    /** The variable that is true if they also accept tokens that are made for the API server. */
    public static final String ACCEPT_API_TOKENS = "MILLRACE_ACCEPT_API_TOKENS";

    private ServerNames() {}
}
