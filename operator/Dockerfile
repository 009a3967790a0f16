# The operator. Build it from the repository's root after `make dist`, or use `make images`.
# The base needs a Java 17 runtime.
ARG BASE=eclipse-temurin:17-jre-noble
FROM ${BASE}

# This layer changes only with a dependency.
COPY operator/target/lib /opt/millrace/lib

ENV MALLOC_ARENA_MAX=2
USER 185
ENTRYPOINT ["java", "@/opt/millrace/jvm.options", "-cp", "/opt/millrace/lib/*", "dev.millrace.operator.Main"]

COPY operator/jvm.options /opt/millrace/
COPY operator/target/own/*.jar operator/target/millrace-*.jar /opt/millrace/lib/
