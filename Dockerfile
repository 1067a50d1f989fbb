FROM python:3.14-slim-bookworm AS build
# Optional parts, as in --build-arg EXTRAS=speech
ARG EXTRAS=""
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY adapters adapters
COPY bot bot
COPY knowledge knowledge
COPY prompts prompts
RUN python -m venv /opt/heedful \
    && /opt/heedful/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.14-slim-bookworm
# Debian drops old versions from its archive, so a pinned one would soon stop building.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home heedful \
    && install --directory --owner heedful --group heedful --mode 700 /data
COPY --from=build /opt/heedful /opt/heedful
ENV PATH="/opt/heedful/bin:$PATH" \
    HEEDFUL_HOME=/data/home \
    HEEDFUL_HOST=0.0.0.0 \
    HEEDFUL_PORT=8080 \
    XDG_CACHE_HOME=/data/cache
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8080
# A first start may have a local model to download.
HEALTHCHECK --interval=30s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['HEEDFUL_PORT']), timeout=5); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["heedful"]
CMD ["serve"]
