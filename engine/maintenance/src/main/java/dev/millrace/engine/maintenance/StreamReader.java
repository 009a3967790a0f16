package dev.millrace.engine.maintenance;

/**
 * A stream that reads a Delta table. This is a stored format.
 *
 * @param pipeline as namespace/name, with {@code root} its storage
 * @param dataset what the flow writes
 * @param knownFrom the file or folder whose deletion would make the table's owner forget it
 */
record StreamReader(
        String root, String pipeline, String dataset, String flow, ReadPosition position, String knownFrom) {
    StreamReader knownFrom(Object place) {
        return new StreamReader(root, pipeline, dataset, flow, position, place.toString());
    }
}
