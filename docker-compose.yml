# The cluster set-up. docs/deployment.md says how to make the .env file that it needs.
name: tripletalk

x-tripletalk: &tripletalk
  build:
    context: .
    dockerfile: deploy/Dockerfile
  init: true
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    TRIPLETALK_DATABASE_URL: postgresql://tripletalk:${POSTGRES_PASSWORD:?set it in .env}@postgres/tripletalk
    TRIPLETALK_REDIS_URL: redis://:${REDIS_PASSWORD:?set it in .env}@redis:6379/0
    TRIPLETALK_ELASTICSEARCH_URL: http://elastic:${ELASTIC_PASSWORD:?set it in .env}@elasticsearch:9200
    TRIPLETALK_LOG_FORMAT: json
  volumes:
    - data:/data
    - models:/models
  depends_on:
    postgres:
      condition: service_healthy
    # Tripletalk works without these two until they answer.
    redis:
      condition: service_started
    elasticsearch:
      condition: service_started

services:
  api:
    <<: *tripletalk
    ports:
      - ${API_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      test: python -c "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/readyz', timeout=5)"
      interval: 10s
      # The first start downloads the models.
      start_period: 15m

  worker:
    <<: *tripletalk
    command: [tripletalk, worker]
    healthcheck:
      test: celery --broker "$$TRIPLETALK_REDIS_URL" inspect ping --timeout 10 --destination "celery@$$(hostname)"
      interval: 60s
      start_period: 30s

  postgres:
    image: postgres:15.12-bookworm
    restart: unless-stopped
    environment:
      POSTGRES_USER: tripletalk
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username tripletalk
      interval: 5s
      start_period: 60s

  redis:
    image: redis:7.4.2-bookworm
    restart: unless-stopped
    # It saves nothing: an update that Redis loses is offered again from PostgreSQL.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?set it in .env}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?set it in .env}
    healthcheck:
      test: redis-cli ping | grep -q PONG
      interval: 5s

  elasticsearch:
    image: elasticsearch:9.1.3
    restart: unless-stopped
    environment:
      ELASTIC_PASSWORD: ${ELASTIC_PASSWORD:?set it in .env}
      ES_JAVA_OPTS: -Xms512m -Xmx512m
      discovery.type: single-node
      xpack.security.enabled: "true"
      xpack.security.http.ssl.enabled: "false"
    volumes:
      - elasticsearch:/usr/share/elasticsearch/data
    healthcheck:
      test: curl --fail --silent --user "elastic:$$ELASTIC_PASSWORD" http://127.0.0.1:9200/_cluster/health
      interval: 10s
      start_period: 120s

volumes:
  data:
  models:
  postgres:
  elasticsearch:
