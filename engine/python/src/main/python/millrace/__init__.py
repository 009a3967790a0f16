"""Collects a pipeline's Python definitions and hands them to the engine, which runs in the JVM."""
