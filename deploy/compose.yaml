# UNTESTED: no test runs this file. docker compose -f deploy/compose.yaml up --build
x-dogear: &dogear
  build: { context: .., dockerfile: deploy/Dockerfile }
  environment:
    DOGEAR_REDIS: redis://redis:6379
    # Whoever reaches port 8080 may read and write.
    DOGEAR_ANONYMOUS: write
  volumes: [data:/data]
  depends_on:
    redis: { condition: service_healthy }
  restart: unless-stopped
  stop_grace_period: 30s

services:
  dogear-1: { <<: *dogear, command: [serve, --no-worker] }
  dogear-2: { <<: *dogear, command: [serve, --no-worker] }
  worker: { <<: *dogear, command: [worker] }
  redis:
    image: redis:7
    command: [redis-server, --maxmemory, 1gb, --maxmemory-policy, noeviction, --appendonly, 'yes']
    healthcheck: { test: [CMD, redis-cli, ping], interval: 2s }
  nginx:
    image: nginx:stable
    volumes: [./nginx.conf:/etc/nginx/conf.d/default.conf:ro]
    ports: ['127.0.0.1:8080:8080']
    depends_on: [dogear-1, dogear-2]

volumes:
  data:
