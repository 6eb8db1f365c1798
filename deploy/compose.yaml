# One machine. docs/deploy.md says how to build the two images, and make the passwords and tokens.
name: inquest

x-inquest: &inquest
  image: ${INQUEST_IMAGE:-inquest}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-store: &store
  INQUEST_STORE: postgres://inquest@postgres:5432/inquest
  PGPASSWORD: ${INQUEST_APP_PASSWORD:?set it in deploy/.env}

services:
  postgres:
    image: postgres:15-bookworm
    environment:
      POSTGRES_DB: inquest
      POSTGRES_USER: owner
      POSTGRES_PASSWORD: ${INQUEST_OWNER_PASSWORD:?set it in deploy/.env}
      INQUEST_APP_PASSWORD: ${INQUEST_APP_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./create-role.sql:/docker-entrypoint-initdb.d/create-role.sql:ro
    ports: ["127.0.0.1:5432:5432"]
    shm_size: 256m
    healthcheck:
      # Over TCP, as the server that runs create-role.sql listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, owner, --dbname, inquest]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

  migrate:
    <<: *inquest
    command: [migrate, --grant, inquest]
    environment:
      INQUEST_STORE: postgres://owner@postgres:5432/inquest
      PGPASSWORD: ${INQUEST_OWNER_PASSWORD:?set it in deploy/.env}
    healthcheck: { disable: true }
    depends_on:
      postgres: { condition: service_healthy }

  server:
    <<: *inquest
    environment: *store
    volumes:
      # The folder, since a mounted file would not show a revocation that an editor saved as a new file.
      - { type: bind, source: ./tokens, target: /etc/inquest, read_only: true, bind: { create_host_path: false } }
    ports: ["127.0.0.1:4318:4318"]
    depends_on:
      migrate: { condition: service_completed_successfully }
    stop_grace_period: 30s
    restart: unless-stopped

  worker:
    <<: *inquest
    image: ${AGENT_IMAGE:-my-agent}
    command: [worker, "${SUITE:-fixed.suite.ts}", --concurrency, "8"]
    environment:
      <<: *store
      # Empty for the queue in PostgreSQL.
      INQUEST_QUEUE: ${INQUEST_QUEUE:-}
    env_file: [{ path: agent.env, required: false }]
    deploy: { replicas: 2 }
    depends_on:
      migrate: { condition: service_completed_successfully }
    stop_grace_period: 2m
    restart: unless-stopped

  valkey:
    profiles: [valkey]
    image: valkey/valkey:9
    # A queue must lose nothing to eviction or a restart.
    command:
      - valkey-server
      - --port
      - "6379"
      - --requirepass
      - ${VALKEY_PASSWORD:?set it in deploy/.env}
      - --appendonly
      - "yes"
      - --maxmemory-policy
      - noeviction
    volumes: ["valkey:/data"]
    ports: ["127.0.0.1:6379:6379"]
    restart: unless-stopped

volumes:
  postgres:
  valkey:
