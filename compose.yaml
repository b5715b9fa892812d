# Milvus and FalkorDB as servers, reachable from this machine only. See docs/storage.md.
# `--profile hoplight` adds the app and the API. See docs/deployment.md.
name: hoplight

x-hoplight: &hoplight
  build: .
  profiles: [hoplight]
  environment:
    HOPLIGHT_MILVUS_URL: http://milvus:19530
    HOPLIGHT_FALKORDB_URL: redis://:${FALKORDB_PASSWORD}@falkordb:6379
    # Each service refuses to start without its own.
    HOPLIGHT_APP_PASSWORD: ${HOPLIGHT_APP_PASSWORD:-}
    HOPLIGHT_API_KEY: ${HOPLIGHT_API_KEY:-}
    HOPLIGHT_LIBRARY: ${HOPLIGHT_LIBRARY:-}
    HOPLIGHT_READ_ONLY: ${HOPLIGHT_READ_ONLY:-}
    HOPLIGHT_LLM: ${HOPLIGHT_LLM:-}
    GEMINI_API_KEY: ${GEMINI_API_KEY:-}
  volumes: ["libraries:/data"]
  depends_on:
    milvus: {condition: service_healthy}
    falkordb: {condition: service_started}
  init: true
  restart: unless-stopped

services:
  app:
    <<: *hoplight
    ports: ["127.0.0.1:8501:8501"]

  api:
    <<: *hoplight
    command: [serve, --host, 0.0.0.0, --port, "9621"]
    ports: ["127.0.0.1:9621:9621"]
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:9621/health')"]
      start_period: 60s

  milvus:
    image: milvusdb/milvus:v2.6.9
    command: [milvus, run, standalone]
    environment:
      DEPLOY_MODE: STANDALONE
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
      COMMON_STORAGETYPE: local
    security_opt: ["seccomp:unconfined"]
    ports: ["127.0.0.1:19530:19530"]
    volumes: ["milvus:/var/lib/milvus"]
    healthcheck:
      test: [CMD, curl, --fail, "http://localhost:9091/healthz"]
      interval: 10s
      start_period: 90s
    restart: unless-stopped

  falkordb:
    image: falkordb/falkordb-server:latest
    environment:
      REDIS_ARGS: "--appendonly yes --requirepass ${FALKORDB_PASSWORD:?Set FALKORDB_PASSWORD to letters and digits}"
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["falkordb:/var/lib/falkordb/data"]
    restart: unless-stopped

volumes:
  libraries:
  milvus:
  falkordb:
