# Under Podman the server stays on the internal network, and is reached through `relay`.
services:
  greenroom:
    networks: [inside]
