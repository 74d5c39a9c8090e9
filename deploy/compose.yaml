services:
  retitle:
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
    volumes: ["data:/data"]
    env_file:
      - path: retitle.env # BOT_API_KEY and the channels' secrets
        required: false
    healthcheck:
      test: [CMD, bot, status]
      interval: 5m
      timeout: 40s
      start_period: 5m
    deploy: # remove this block on a host without a GPU
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

volumes:
  data:
