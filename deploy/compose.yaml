# With an NVIDIA GPU, add `-f compose.gpu.yaml`.
x-common: &common
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  init: true
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 10s # the daemon stops within 5 seconds
  tmpfs: [/tmp]
  volumes: ["data:/data", "models:/models"]
  env_file:
    - path: retitle.env # BOT_API_KEY and the channels' secrets
      required: false

services:
  writer: # installs the writer, or finds it there, and exits
    <<: *common
    command: [model, get]
    restart: "no"
    healthcheck:
      disable: true

  retitle: # the daemon and the pages
    <<: *common
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on the host
    depends_on:
      writer:
        condition: service_completed_successfully
        required: false # if the download fails, the small model serves

volumes:
  data:
  models:
