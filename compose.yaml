# Milvus and FalkorDB as servers, reachable from this machine only. See docs/storage.md.
name: hoplight

services:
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
  milvus:
  falkordb:
