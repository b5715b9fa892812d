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
    # The release of the pymilvus in requirements.lock.
    image: milvusdb/milvus:v3.0.5
    # Milvus 3 would run as a user who cannot write to a volume that Docker or Milvus 2 made.
    user: "0:0"
    command: [milvus, run, standalone]
    environment:
      DEPLOY_MODE: STANDALONE
      ETCD_USE_EMBED: "true"
      ETCD_DATA_DIR: /var/lib/milvus/etcd
      ETCD_CONFIG_PATH: /milvus/configs/embedEtcd.yaml
      COMMON_STORAGETYPE: local
    configs: [{source: etcd, target: /milvus/configs/embedEtcd.yaml}]
    security_opt: ["seccomp:unconfined"]
    ports: ["127.0.0.1:19530:19530"]
    volumes: ["milvus:/var/lib/milvus"]
    healthcheck:
      test: [CMD, curl, --fail, "http://localhost:9091/healthz"]
      interval: 10s
      start_period: 90s
    restart: unless-stopped

  falkordb:
    # The engine that is embedded, and tested. The tag `latest` is another one.
    image: falkordb/falkordb-server:v4.22.1
    environment:
      REDIS_ARGS: "--appendonly yes --requirepass ${FALKORDB_PASSWORD:?Set FALKORDB_PASSWORD to letters and digits}"
    ports: ["127.0.0.1:6379:6379"]
    volumes: ["falkordb:/var/lib/falkordb/data"]
    restart: unless-stopped

configs:
  # Without compaction, etcd fills its quota and Milvus stops taking writes.
  etcd:
    content: |
      auto-compaction-mode: revision
      auto-compaction-retention: "1000"
      quota-backend-bytes: 4294967296

volumes:
  libraries:
  milvus:
  falkordb:
