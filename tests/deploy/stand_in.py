"""A scripted model in vLLM's place, on port 8000: `python -m tests.deploy.stand_in FAULT`."""

import os
import signal
import sys

from tests.support.model_server import ModelServer, Raw

FAULTS = {
    "none": {},
    "schema": {"canary": lambda call: Raw("BANANA")},
    "graph": {"entities": lambda call: {"entities": []}},
}

if __name__ == "__main__":
    server = ModelServer(("0.0.0.0", 8000))  # The namespace has only loopback.
    server.key = os.environ["GREENROOM_LLM_API_KEY"]
    server.script |= FAULTS[sys.argv[1]]
    server.delay = lambda call: float(os.environ.get("TURN_SECONDS", 0)) * (call.purpose == "turn")
    server.on_call = lambda call, address: os.write(1, f"{call.purpose} from {address}\n".encode())
    with server:
        print("listening", flush=True)
        signal.pause()
