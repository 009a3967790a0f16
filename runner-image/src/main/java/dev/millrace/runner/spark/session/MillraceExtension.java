package dev.millrace.runner.spark.session;

import dev.millrace.runner.spark.SessionExtension;
import dev.millrace.runner.spark.catalog.CatalogExtension;
import dev.millrace.runner.spark.dialect.DialectExtension;
import dev.millrace.runner.spark.policy.PolicyExtension;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import scala.Function1;
import scala.runtime.BoxedUnit;

/** Hands each feature's {@link SessionExtension} to Spark, which makes this class by its name. */
public final class MillraceExtension implements Function1<SparkSessionExtensions, BoxedUnit> {
    @Override
    public BoxedUnit apply(SparkSessionExtensions extensions) {
        List.<SessionExtension>of(new DialectExtension(), ReadFilesFunction::addTo, new CatalogExtension(), new PolicyExtension())
                .forEach(feature -> feature.addTo(extensions));
        return BoxedUnit.UNIT;
    }
}
