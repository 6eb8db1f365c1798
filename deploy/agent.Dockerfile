# Your suite and agent on top of Inquest. With one of the examples:
#   docker build -f deploy/agent.Dockerfile -t my-agent examples/support
ARG INQUEST_IMAGE=inquest
# hadolint ignore=DL3006
FROM ${INQUEST_IMAGE}
WORKDIR /app

# A project with dependencies of its own installs them here:
#   USER 0
#   COPY package.json package-lock.json ./
#   RUN npm ci --omit=dev
#   USER 1000:1000
COPY . .

# A worker listens on no port.
HEALTHCHECK NONE
CMD ["worker", "fixed.suite.ts"]
