x-common: &common
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 1m
  tmpfs: [/tmp]
  volumes: ["data:/data", "models:/models"]
  env_file:
    - path: retitle.env # BOT_API_KEY and the channels' secrets
      required: false
  deploy: # remove this block on a host without a GPU
    resources:
      reservations:
        devices:
          - driver: nvidia
            count: 1
            capabilities: [gpu]

x-after-writer: &after-writer
  writer:
    condition: service_completed_successfully
    required: false # if the download fails, the small model serves

services:
  writer: # installs the writer, or finds it there, and exits
    <<: *common
    command: [model, get]
    restart: "no"
    healthcheck:
      disable: true

  retitle: # the daemon
    <<: *common
    depends_on: *after-writer
    healthcheck:
      test: [CMD, bot, status]
      interval: 5m
      timeout: 40s
      start_period: 5m

  web:
    <<: *common
    depends_on: *after-writer
    command: [serve, --host, 0.0.0.0, --port, "8000"]
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on the host
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8000))"]
      interval: 5m
      start_period: 1m

volumes:
  data:
  models:
