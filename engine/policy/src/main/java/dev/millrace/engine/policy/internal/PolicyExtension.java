package dev.millrace.engine.policy.internal;

import dev.millrace.engine.spark.SessionExtension;
import org.apache.spark.sql.SparkSessionExtensions;

/** What row filters and masks need of a session. */
public final class PolicyExtension implements SessionExtension {
    @Override
    public void addTo(SparkSessionExtensions extensions) {
        IdentityFunctions.addTo(extensions);
        extensions.injectOptimizerRule(session -> new OptimizerBarrier());
    }
}
