# The image of a release. GoReleaser puts the built program beside this file; `Dockerfile` builds it from source.
# Alpine brings the root certificates, and wget for the health check.
FROM alpine:3
COPY ponder /usr/local/bin/ponder
COPY LICENSE .release/THIRD-PARTY-LICENSES /usr/share/doc/ponder/
USER 65532:65532
ENTRYPOINT ["ponder"]
