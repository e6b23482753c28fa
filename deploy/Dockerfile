# From the repository's root: docker build --file deploy/Dockerfile --tag zeitnot .

FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
WORKDIR /src
COPY pyproject.toml setup.py MANIFEST.in README.md LICENSE ./
COPY tools tools
COPY zeitnot zeitnot
COPY protocol protocol
COPY games games
COPY bot bot
# With --build-arg EXTRAS=fast, the image runs an ArrayGame.
ARG EXTRAS=""
RUN python -m venv /opt/zeitnot && /opt/zeitnot/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"
# Without a working compiler it would install all the same, and search slowly.
RUN /opt/zeitnot/bin/python -P -c "from zeitnot.games.kit.build import COMPILED; assert COMPILED"
COPY deploy/container /opt/zeitnot/libexec

FROM python:3.11-slim-bookworm
RUN useradd --uid 10001 --create-home --home-dir /data --shell /usr/sbin/nologin zeitnot
COPY --from=build /opt/zeitnot /opt/zeitnot
ENV PATH=/opt/zeitnot/bin:$PATH ZEITNOT_HOME=/data ZEITNOT_HEALTH_FILE=/tmp/zeitnot-alive
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8765
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s CMD ["python", "/opt/zeitnot/libexec/healthcheck.py"]
ENTRYPOINT ["zeitnot"]
CMD ["serve", "--host", "0.0.0.0"]
