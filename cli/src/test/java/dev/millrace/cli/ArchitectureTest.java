package dev.millrace.cli;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.targetOwner;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The rules for the engine and the command. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
    private final JavaClasses classes = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.millrace");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.millrace.(**)").should().beFreeOfCycles().check(classes);
    }

    /** Others may pass a plan along. */
    @Test
    void onlyOnePackageCallsTheInternalsOfSparkAndDelta() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.millrace.runner.spark..")
                .should()
                .accessTargetWhere(targetOwner(resideInAnyPackage(
                        "org.apache.spark.sql.catalyst..",
                        "org.apache.spark.sql.classic..",
                        "org.apache.spark.sql.delta..",
                        "org.apache.spark.sql.execution..",
                        "org.apache.spark.sql.internal..",
                        "org.apache.spark.deploy..",
                        "org.apache.spark.internal..",
                        "org.apache.spark.scheduler..",
                        "io.delta.kernel.internal..")))
                .check(classes);
    }

    @Test
    void theEngineKnowsNeitherTheCommandNorTheDriver() {
        noClasses()
                .that()
                .resideInAPackage("dev.millrace.runner..")
                .and()
                .resideOutsideOfPackage("dev.millrace.runner.driver")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.millrace.cli..", "dev.millrace.runner.driver", "picocli..")
                .check(classes);
    }

    @Test
    void theEndpointNeedsNoSession() {
        noClasses()
                .that()
                .resideInAPackage("dev.millrace.runner.push")
                .should()
                .dependOnClassesThat()
                .haveSimpleName("SparkSession")
                .check(classes);
    }
}
