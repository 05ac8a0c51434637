# replenish on a Temporal cluster with PostgreSQL. See docs/operations.md.
name: replenish

x-health: &health
  interval: 5s
  timeout: 10s
  retries: 30

x-image: &image
  build: .
  init: true # reaps what a source's command leaves behind
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-worker: &worker
  <<: *image
  restart: unless-stopped
  environment:
    TEMPORAL_ADDRESS: temporal:7233
    PGPASSWORD: &password ${POSTGRES_PASSWORD:?set it to a long random secret}
    REPLENISH_TOKEN: ${REPLENISH_TOKEN:?set it to a long random secret}
    INVENTORY_TOKEN: &inventory-token ${INVENTORY_TOKEN:?set it to a long random secret}
    OPENAI_API_KEY:
    ALERT_URL:
    SSL_CERT_DIR: /tls # trusts the inventory server, besides the usual authorities
  volumes:
    - ./deploy/replenish.yaml:/home/replenish/replenish.yaml:ro
    - tls:/tls:ro
  depends_on:
    temporal-namespace: {condition: service_completed_successfully}
    inventory: {condition: service_healthy}
  healthcheck:
    <<: *health
    test: [CMD, wget, -qO-, "http://127.0.0.1:8080/healthz"]

x-temporal-job: &temporal-job
  image: temporalio/admin-tools:1.32.2
  restart: on-failure:5
  entrypoint: [/bin/sh]
  volumes: ["./deploy:/deploy:ro"]

services:
  postgres:
    image: postgres:17.6-alpine
    restart: unless-stopped
    command: [postgres, -c, max_connections=300] # each worker takes up to 16
    environment:
      POSTGRES_USER: replenish # its database of the same name is the ledger
      POSTGRES_PASSWORD: *password
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, replenish]

  temporal-schema:
    <<: *temporal-job
    command: [/deploy/temporal-schema.sh]
    environment:
      SQL_PASSWORD: *password
    depends_on:
      postgres: {condition: service_healthy}

  temporal:
    image: temporalio/server:1.32.2
    restart: unless-stopped
    environment:
      DB: postgres12
      DB_PORT: 5432
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: replenish
      POSTGRES_PWD: *password
      BIND_ON_IP: 0.0.0.0
      NUM_HISTORY_SHARDS: 16 # cannot be changed later
      DYNAMIC_CONFIG_FILE_PATH: /deploy/temporal.yaml
      LOG_LEVEL: warn
    volumes: ["./deploy:/deploy:ro"]
    ports: ["127.0.0.1:7233:7233"]
    depends_on:
      temporal-schema: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "7233"]

  temporal-namespace:
    <<: *temporal-job
    command: [/deploy/temporal-namespace.sh]
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    depends_on:
      temporal: {condition: service_healthy}

  temporal-ui:
    image: temporalio/ui:2.55.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      # This UI checks no Host and has no sign-in, so it may only look.
      TEMPORAL_DISABLE_WRITE_ACTIONS: "true"
    ports: ["127.0.0.1:8233:8080"]
    depends_on:
      temporal: {condition: service_healthy}
    healthcheck:
      <<: *health
      test: [CMD, nc, -z, 127.0.0.1, "8080"]

  certificate:
    <<: *image
    entrypoint: [/bin/sh, /deploy/certificate.sh, /tls]
    volumes: ["./deploy:/deploy:ro", "tls:/tls"]

  inventory:
    <<: *image
    restart: unless-stopped
    command: [inventory, /stock/stock.csv, --as-of, saved, --listen, "0.0.0.0:9000"]
    environment:
      REPLENISH_TOKEN: *inventory-token
      REPLENISH_TLS_CERT: /tls/inventory.pem
      REPLENISH_TLS_KEY: /tls/inventory.key
    volumes: ["${STOCK_DIR:-./deploy/stock}:/stock:ro", "tls:/tls:ro"]
    depends_on:
      certificate: {condition: service_completed_successfully}
    healthcheck:
      <<: *health
      test: [CMD, wget, -qO-, --no-check-certificate, "https://127.0.0.1:9000/healthz"]

  serve:
    <<: *worker
    command: [serve, --listen, "0.0.0.0:8080"]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: *worker
    command: [worker, --listen, "0.0.0.0:8080"]
    deploy: {replicas: 2}

volumes:
  postgres:
  tls:
