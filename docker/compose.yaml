name: novaberg

x-novaberg: &novaberg
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  env_file:
    - path: .env
      required: false
  environment: &environment
    NOVABERG_DATABASE_URL: postgresql://novaberg:${POSTGRES_PASSWORD:?see docker/env.example}@postgres/novaberg
    NOVABERG_REDIS_URL: redis://:${REDIS_PASSWORD:?see docker/env.example}@redis/0
    NOVABERG_LLM_URL: ${NOVABERG_LLM_URL:-http://ollama:11434}
    NOVABERG_LLM_MODEL: &model ${NOVABERG_LLM_MODEL:-granite3.3:2b}
    NOVABERG_ADMIN_KEY: ${NOVABERG_ADMIN_KEY:?see docker/env.example}
    NOVABERG_SECRET_KEY: ${NOVABERG_SECRET_KEY:-${NOVABERG_ADMIN_KEY}}
    NOVABERG_PORT: "8765"
    NOVABERG_PUBLIC_URL: ${NOVABERG_PUBLIC_URL:-http://127.0.0.1:${NOVABERG_PORT:-8765}}
    NOVABERG_TRUSTED_HOSTS: api,${NOVABERG_TRUSTED_HOSTS:-}
  volumes:
    - cache:/cache
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

x-worker-health: &worker-health
  test: [CMD-SHELL, celery --broker="$$NOVABERG_REDIS_URL" inspect ping --destination="celery@$$HOSTNAME" --timeout=10]
  interval: 60s
  timeout: 30s
  start_period: 60s

services:
  postgres:
    image: pgvector/pgvector:pg18
    restart: unless-stopped
    # Failed statements and their details would put chat text into the log.
    command: [postgres, --max_connections=200, --log_min_error_statement=panic, --log_error_verbosity=terse]
    shm_size: 256mb
    environment:
      POSTGRES_USER: novaberg
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?see docker/env.example}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=novaberg]
      interval: 5s
      retries: 12

  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --save, "", --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?see docker/env.example}
    healthcheck:
      test: [CMD-SHELL, redis-cli ping | grep -q PONG]
      interval: 5s
      retries: 12

  ollama:
    image: ollama/ollama:0.24.0
    restart: unless-stopped
    environment:
      OLLAMA_NO_CLOUD: "1"
    volumes:
      - ollama:/root/.ollama
    healthcheck:
      test: [CMD, ollama, list]
      interval: 10s
      retries: 12

  fetch-model:
    image: ollama/ollama:0.24.0
    entrypoint: [sh, -c, ollama show "$$MODEL" > /dev/null 2>&1 || ollama pull "$$MODEL"]
    environment:
      OLLAMA_HOST: http://ollama:11434
      MODEL: *model
    depends_on:
      ollama:
        condition: service_healthy

  # Started with `--profile search`. It is reached from the other containers only.
  searxng:
    image: searxng/searxng:latest
    profiles: [search]
    restart: unless-stopped
    environment:
      SEARXNG_SECRET: ${SEARXNG_SECRET:-}
    volumes:
      - ./searxng.yml:/etc/searxng/settings.yml:ro
    # Its log holds the queries.
    logging:
      driver: none

  migrate:
    <<: *novaberg
    command: [novaberg, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  api:
    <<: *novaberg
    ports:
      - 127.0.0.1:${NOVABERG_PORT:-8765}:8765
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8765/readyz')"]
      interval: 15s
      # The first start downloads the encoder.
      start_period: 10m

  worker:
    <<: *novaberg
    command: celery --app=workers.app worker --pool=threads --without-gossip --without-mingle --heartbeat-interval=30 --queues=nodes,timely --concurrency=4
    healthcheck: *worker-health

  worker-slow:
    <<: *novaberg
    command: celery --app=workers.app worker --pool=threads --without-gossip --without-mingle --heartbeat-interval=30 --queues=slow --concurrency=1
    healthcheck: *worker-health

  beat:
    <<: *novaberg
    command: celery --app=workers.beat beat

  flower:
    <<: *novaberg
    command: celery --app=workers.app flower --address=0.0.0.0
    environment:
      <<: *environment
      FLOWER_BASIC_AUTH: novaberg:${FLOWER_PASSWORD:?see docker/env.example}
    ports:
      - 127.0.0.1:5555:5555
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5555/healthcheck')"]
      interval: 30s
      start_period: 30s

volumes:
  cache:
  ollama:
  postgres:
