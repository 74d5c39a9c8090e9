# Gives compose.yaml an NVIDIA GPU. The host needs the NVIDIA container toolkit.
x-gpu: &gpu
  deploy:
    resources:
      reservations:
        devices:
          - driver: nvidia
            count: 1
            capabilities: [gpu]

services:
  writer: *gpu # it builds the 16-bit weights only if it finds the driver
  retitle: *gpu
