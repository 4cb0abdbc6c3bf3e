# Build from the top of the project: docker build -f docker/Dockerfile -t tallydbd .
ARG BASE=debian:13-slim

FROM ${BASE} AS build
COPY . /source
RUN /source/scripts/package

FROM ${BASE}
COPY --from=build /source/build/tallydbd_*.deb /tmp/
# mariadb-client is for backups, and libnss-sss for sites whose users come from the host's sssd.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        /tmp/tallydbd_*.deb curl libnss-sss mariadb-client tini tzdata \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && groupadd --gid 64030 slurm \
    && useradd --uid 64030 --gid slurm --no-create-home --shell /usr/sbin/nologin slurm \
    && install -d -m 700 -o slurm -g slurm /var/lib/tallydbd /var/lib/tallydbd/archive
COPY --chmod=755 docker/print-password /usr/local/bin/
COPY --chown=64030:64030 --chmod=600 docker/slurmdbd.conf /etc/slurm/
# compose.yaml mounts the host's /run at /host/run.
RUN chmod 755 /etc/slurm && mkdir -p /host/run/munge && ln -s ../host/run/munge /run/munge

USER 64030:64030
VOLUME /var/lib/tallydbd
EXPOSE 6819
# A standby is never ready. Give its container /livez in place of /readyz.
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["curl", "-sS", "--fail-with-body", "--noproxy", "*", "http://127.0.0.1:9819/readyz"]
# Further arguments go to tallydbd, such as: -o PrivateData=jobs
ENTRYPOINT ["tini", "-s", "--", "/usr/sbin/tallydbd", "-D", "-o", "MetricsListen=127.0.0.1:9819"]
