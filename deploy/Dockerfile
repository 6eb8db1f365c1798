# From the root of a clone: docker build -f deploy/Dockerfile -t inquest .
ARG NODE_VERSION=22

FROM node:${NODE_VERSION}-bookworm AS build
WORKDIR /opt/inquest
COPY package.json package-lock.json ./
RUN npm ci --include=dev --ignore-scripts
COPY tsconfig.json tsdown.config.mjs ./
COPY src src
COPY viewer viewer
RUN npm run build && mkdir bin && chmod 755 dist/cli.js && ln -s ../dist/cli.js bin/inquest

# Not the slim image: SQLite is compiled where no prebuilt binary can be downloaded.
FROM node:${NODE_VERSION}-bookworm AS dependencies
WORKDIR /opt/inquest
COPY package.json package-lock.json ./
RUN npm ci --omit=dev --ignore-scripts \
  && npm rebuild better-sqlite3 \
  && find node_modules/better-sqlite3/build node_modules/better-sqlite3/deps ! -type d ! -name better_sqlite3.node -delete

FROM node:${NODE_VERSION}-bookworm-slim
# Debian withdraws old versions, so a pinned one would soon break the build.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends git tini && rm -rf /var/lib/apt/lists/*
WORKDIR /opt/inquest
COPY --from=dependencies /opt/inquest/node_modules node_modules
COPY --from=build /opt/inquest/dist dist
COPY --from=build /opt/inquest/bin bin
COPY package.json suite.schema.json LICENSE ./
COPY examples examples
ENV PATH=/opt/inquest/bin:$PATH
# A run is sealed with its commit, and git would refuse a project that belongs to root.
ENV GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=/app
WORKDIR /app
USER 1000:1000
EXPOSE 4318
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:4318/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
# Process 1 is not ended by a signal that it does not handle, and must reap what agents leave behind.
ENTRYPOINT ["tini", "--", "inquest"]
CMD ["serve", "--host", "0.0.0.0", "--port", "4318", "--tokens", "/etc/inquest/tokens.txt"]
