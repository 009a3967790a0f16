# The S3 and Git servers that scenarios run in the test cluster.
ARG BASE=debian:bookworm-slim
FROM ${BASE}
RUN command -v git || (apt-get update && apt-get install -y --no-install-recommends git)
COPY weed /usr/local/bin/
ENV HOME=/tmp
USER 185
