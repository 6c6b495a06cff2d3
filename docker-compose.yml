# Three NATS servers, two nodes and a worker. It has no default secret: docs/operating.md says how to make them.

x-nats: &nats
  image: nats:2.15.3-alpine
  command: [--config, /etc/nats/nats.conf]
  restart: unless-stopped
  healthcheck: { test: [CMD-SHELL, "wget -qO- http://$$NATS_MONITOR/healthz"], interval: 5s, start_period: 30s }

# NATS parses these values, so the passwords are quoted.
x-nats-environment: &nats-environment
  NATS_STORE: /data
  NATS_ROUTES: >-
    ["nats://route:${ROUTE_PASSWORD:?}@nats-1:6222", "nats://route:${ROUTE_PASSWORD:?}@nats-2:6222", "nats://route:${ROUTE_PASSWORD:?}@nats-3:6222"]
  NATS_ROUTE_PASSWORD: '"${ROUTE_PASSWORD:?}"'
  NATS_NODE_PASSWORD: '"${NODE_PASSWORD:?}"'
  # Without OPERATOR_PASSWORD the account is locked. NATS takes the fallback for a bcrypt hash, and no password matches it.
  NATS_OPERATOR_PASSWORD: '"${OPERATOR_PASSWORD:-$$2a$$00$$locked}"'
  NATS_WORKER_PASSWORD: '"${WORKER_PASSWORD:?}"'
  NATS_SUBSCRIBER_PASSWORD: '"${SUBSCRIBER_PASSWORD:?}"'

x-ponder: &ponder
  build: { context: ., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 75s

# Nodes hold the API's tokens and no model's key. The worker has it the other way round.
x-node: &node
  <<: *ponder
  environment:
    PONDER_NATS_URL: nats://node:${NODE_PASSWORD:?}@nats-1:4222,nats://node:${NODE_PASSWORD:?}@nats-2:4222,nats://node:${NODE_PASSWORD:?}@nats-3:4222
    PONDER_TOKEN: ${PONDER_TOKEN:?}
    PONDER_READ_TOKEN: ${PONDER_READ_TOKEN:-}
    PONDER_MODEL: ${PONDER_MODEL:-}
    PONDER_STANDARD_MODEL: ${PONDER_STANDARD_MODEL:-}
  depends_on:
    nats-1: { condition: service_healthy }
    nats-2: { condition: service_healthy }
    nats-3: { condition: service_healthy }

services:
  nats-1:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats-1
      NATS_LISTEN: nats-1:4222
      NATS_MONITOR: nats-1:8222
      NATS_CLUSTER_LISTEN: nats-1:6222
    volumes: ["./deploy/nats.conf:/etc/nats/nats.conf:ro", "nats-1:/data"]
    ports: ["${PONDER_BIND:-127.0.0.1}:4222:4222"]

  nats-2:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats-2
      NATS_LISTEN: nats-2:4222
      NATS_MONITOR: nats-2:8222
      NATS_CLUSTER_LISTEN: nats-2:6222
    volumes: ["./deploy/nats.conf:/etc/nats/nats.conf:ro", "nats-2:/data"]
    ports: ["${PONDER_BIND:-127.0.0.1}:4223:4222"]

  nats-3:
    <<: *nats
    environment:
      <<: *nats-environment
      NATS_NAME: nats-3
      NATS_LISTEN: nats-3:4222
      NATS_MONITOR: nats-3:8222
      NATS_CLUSTER_LISTEN: nats-3:6222
    volumes: ["./deploy/nats.conf:/etc/nats/nats.conf:ro", "nats-3:/data"]
    ports: ["${PONDER_BIND:-127.0.0.1}:4224:4222"]

  ponder-1:
    <<: *node
    command: [serve, --listen, "ponder-1:7337", --roles, none]
    ports: ["${PONDER_BIND:-127.0.0.1}:7337:7337"]
    healthcheck: { test: [CMD, wget, -qO-, "http://ponder-1:7337/healthz"], interval: 5s, start_period: 30s }

  ponder-2:
    <<: *node
    command: [serve, --listen, "ponder-2:7337", --roles, none]
    ports: ["${PONDER_BIND:-127.0.0.1}:7338:7337"]
    healthcheck: { test: [CMD, wget, -qO-, "http://ponder-2:7337/healthz"], interval: 5s, start_period: 30s }

  worker:
    <<: *ponder
    command: [worker, --concurrency, "32"]
    environment:
      PONDER_NATS_URL: nats://worker:${WORKER_PASSWORD:?}@nats-1:4222,nats://worker:${WORKER_PASSWORD:?}@nats-2:4222,nats://worker:${WORKER_PASSWORD:?}@nats-3:4222
      PONDER_MODEL: ${PONDER_MODEL:-}
      PONDER_STANDARD_MODEL: ${PONDER_STANDARD_MODEL:-}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}
      GEMINI_API_KEY: ${GEMINI_API_KEY:-}
      OPENAI_API_KEY: ${OPENAI_API_KEY:-}
      OPENAI_BASE_URL: ${OPENAI_BASE_URL:-}
    depends_on:
      ponder-1: { condition: service_healthy } # a node makes the streams

volumes: { nats-1: {}, nats-2: {}, nats-3: {} }
