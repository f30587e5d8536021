# UNTESTED: no image has been built from this file.
#
# On Debian 12, after tests/run.sh:
#
#   cpack --config build/release/CPackConfig.cmake -B build/image
#   docker build --file examples/kubernetes/Dockerfile --tag bellows build/image
FROM debian:12-slim

# The certificates are for a Prometheus behind https.
COPY libbellows-dev_*.deb /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        ca-certificates /tmp/libbellows-dev_*.deb \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/*

# A number, so that Kubernetes can tell that it is not root.
USER 65532:65532
EXPOSE 9464
ENTRYPOINT ["/usr/bin/bellows"]
