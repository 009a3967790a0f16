package dev.millrace.protocol;

/**
 * How the operator and the runner image talk.
 *
 * <p>The image's entry point takes one of the commands below as its argument. A driver serves, on {@link #PORT}:
 *
 * <pre>
 * GET    /healthz          200 once it takes updates; the only route that needs no token
 * PUT    /v1/updates/{id}  starts an {@link UpdateRequest}: 202, also for a known id, which starts nothing;
 *                          409 while another update runs. One that only validates may run beside another.
 * GET    /v1/updates/{id}  the current report, or 404. With ?after=N it waits up to 20 s for an ETag other than N.
 * DELETE /v1/updates/{id}  stops it cleanly: 202, and the report ends as Canceled
 * POST   /v1/shutdown      the result is collected: 202, then it stops what runs and exits with 0
 * </pre>
 *
 * A driver that is not reused exits by itself five minutes after its update ends. Any driver leaves the last
 * report, cut to fit, in its termination message. SIGTERM stops a running update, which then ends as Failed with
 * DriverLost; one that had already ended keeps its result.
 */
public final class DriverApi {
    public static final int PORT = 7070;
    public static final int SPARK_DRIVER_PORT = 7078;
    public static final int SPARK_BLOCK_MANAGER_PORT = 7079;
    public static final int SPARK_UI_PORT = 4040;

    /** Serves updates, as set by {@link #SETTINGS}. */
    public static final String DRIVER_COMMAND = "driver";

    /** Looks up the commit of each Git source, and leaves a {@link TaskResult} in the termination message. */
    public static final String GIT_COMMAND = "git-commits";

    /** Deletes what the pipeline owns in storage, and leaves a {@link TaskResult} in the termination message. */
    public static final String DELETE_COMMAND = "delete-data";

    /** The variable with the bearer token. It is also the secret of Spark's own ports. */
    public static final String TOKEN = "MILLRACE_TOKEN";

    /** The variable with {@link DriverSettings} as JSON. */
    public static final String SETTINGS = "MILLRACE_DRIVER";

    /** The variable with a {@link TaskRequest} as JSON. */
    public static final String TASK = "MILLRACE_TASK";

    /** The variable with the pod's address, which executors connect to. */
    public static final String POD_IP = "MILLRACE_POD_IP";

    /** Where the claim of {@code spec.storage} is mounted, with its subPath applied. */
    public static final String LAKE = "/lake";

    /** The Secret of each Git source is mounted in a folder of its own name under this one. */
    public static final String GIT_SECRETS = "/var/run/millrace/git";

    /** The name of the container in driver and executor pods. */
    public static final String CONTAINER = "spark";

    private DriverApi() {}
}
