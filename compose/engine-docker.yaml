# How the server is reached under Docker.
services:
  greenroom:
    networks: [door]
    dns: [127.0.0.1] # Or `door` would pass look-ups on to the host's DNS server.
    ports: ["${LISTEN:-127.0.0.1:8700}:8700"]
