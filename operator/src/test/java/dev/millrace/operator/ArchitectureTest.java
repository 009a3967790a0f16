package dev.millrace.operator;

import static com.tngtech.archunit.core.domain.JavaAccess.Predicates.target;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameStartingWith;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** The rules for the operator and the resources' types. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ArchitectureTest {
    private final JavaClasses classes = new ClassFileImporter()
            .withImportOption(new ImportOption.DoNotIncludeTests())
            .importPackages("dev.millrace");

    @Test
    void packagesHaveNoCycles() {
        slices().matching("dev.millrace.(**)").should().beFreeOfCycles().check(classes);
    }

    @Test
    void theOperatorKnowsNoEngine() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(
                        "dev.millrace.engine..",
                        "dev.millrace.connector..",
                        "dev.millrace.runner..",
                        "org.apache.spark..",
                        "org.apache.hadoop..",
                        "io.delta..")
                .check(classes);
    }

    @Test
    void theSharedTypesKnowNoOperator() {
        noClasses()
                .that()
                .resideOutsideOfPackage("dev.millrace.operator..")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("dev.millrace.operator..", "io.javaoperatorsdk..")
                .check(classes);
    }

    @Test
    void aReconcileNeverSleeps() {
        noClasses()
                .that()
                .resideInAnyPackage(
                        "..operator.update",
                        "..operator.reconciliation",
                        "..operator.trigger",
                        "..operator.status",
                        "..operator.definition",
                        "..operator.pod",
                        "..operator.task",
                        "..operator.push")
                .should()
                .callMethodWhere(target(nameStartingWith("sleep")))
                .check(classes);
    }
}
