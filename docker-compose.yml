# Neo4j in Docker, in place of the embedded server, and the service beside it. See docs/operating.md and docs/service.md.
services:
  neo4j:
    image: neo4j:5.26
    restart: unless-stopped
    stop_grace_period: 2m
    ports:
      - "127.0.0.1:7687:7687"
      - "127.0.0.1:7474:7474"
    volumes:
      - data:/data
    environment:
      # The image splits this at each /. It refuses a password that holds one, and writes it to its log.
      NEO4J_AUTH: "neo4j/${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 characters or more, with no /}"
      # The image reads these as settings, with _ for a dot and __ for an underscore.
      NEO4J_server_memory_heap_max__size: "${NEO4J_HEAP:-2g}"
      NEO4J_server_memory_pagecache_size: "${NEO4J_PAGE_CACHE:-1g}"
      # Half of the heap, as the trigger's copies of a transaction come on top.
      NEO4J_db_memory_transaction_max: "${NEO4J_TRANSACTION_MEMORY:-1g}"
      # Out of memory, Neo4j could hang. So it ends, and Docker starts it again.
      NEO4J_server_jvm_additional: "-XX:+ExitOnOutOfMemoryError"
      # The image holds APOC. Only what the trigger needs can be called: add your own plugins' names to the list.
      NEO4J_PLUGINS: '["apoc"]'
      NEO4J_dbms_security_procedures_allowlist: &needed
        apoc.trigger.install,apoc.trigger.drop,apoc.trigger.list,apoc.rel.type,apoc.rel.startNode
      NEO4J_dbms_security_procedures_unrestricted: *needed
      NEO4J_apoc_trigger_enabled: "true"
      NEO4J_apoc_trigger_refresh: "500"
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
      NEO4J_browser_remote__content__hostname__whitelist: localhost
      NEO4J_dbms_security_http__static__content__security__policy__header: >-
        default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; base-uri 'none'; object-src 'none';
        frame-ancestors 'none'; connect-src 'self' ws://127.0.0.1:* ws://localhost:*
      NEO4J_db_checkpoint: VOLUME
      NEO4J_db_tx__log_rotation_retention__policy: keep_none
    healthcheck:
      # The password goes by the environment, so the process list doesn't show it.
      test:
        - CMD-SHELL
        - NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$${NEO4J_AUTH#neo4j/}" cypher-shell "RETURN 1"
      interval: 15s
      timeout: 15s
      retries: 5
      start_period: 2m

  # It installs the trigger, or this release's text in place of an earlier one, and ends.
  trigger:
    profiles: [serve]
    build: .
    command: [trigger]
    healthcheck:
      disable: true
    depends_on:
      neo4j:
        condition: service_healthy
    environment: &login
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: "${NEO4J_PASSWORD:?set NEO4J_PASSWORD to 8 characters or more, with no /}"

  trustgraph:
    # It starts only when it is named: `docker compose up trustgraph`.
    profiles: [serve]
    build: .
    init: true
    restart: unless-stopped
    stop_grace_period: 3m
    depends_on:
      neo4j:
        condition: service_healthy
      trigger:
        condition: service_completed_successfully
    ports:
      - "127.0.0.1:8000:8000"
    volumes:
      - home:/home/trustgraph
    environment:
      <<: *login
      TRUSTGRAPH_TOKEN: "${TRUSTGRAPH_TOKEN:-}"
      TRUSTGRAPH_READ_TOKEN: "${TRUSTGRAPH_READ_TOKEN:-}"

volumes:
  data:
  home:
