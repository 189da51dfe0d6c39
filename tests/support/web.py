"""`/api/v1` of a real `greenroom serve`, as one user."""

import json

import httpx

from tests.support.command import EXAMPLE, wait_until
from tests.support.zep import KEY

STUDY = {
    "documents": [{"path": "fares.md"}],
    "question": "Will an apology help?",
    "agents": 8,
    "rounds": 4,
    "clock": {"hourly_activity": [1] * 24},
    "variants": {
        "silence": {},
        "apology": {"events": [{"round": 3, "author": "Harbor Transit", "text": "We are sorry."}]},
    },
}


class User:
    def __init__(self, served, key=KEY):
        self.served, self.key = served, key

    def request(self, route, headers=(), **options):
        method, path = route.split()
        headers = dict(headers) | ({"Authorization": f"Bearer {self.key}"} if self.key else {})
        url = f"{self.served.url}/api/v1{path}"
        return httpx.request(
            method, url, headers=headers, trust_env=False, verify=False, timeout=60, **options
        )

    def __call__(self, route, body=None, *, status=None, content=None, headers=(), **query):
        response = self.request(route, headers, json=body, content=content, params=query or None)
        assert response.status_code == status if status else response.is_success, response.text
        return response.json()

    def colleague(self, name, role):
        return User(self.served, self("POST /keys", {"name": name, "role": role})["key"])

    def draft(self, text=None, **changes):
        path = f"/studies/{self('POST /studies')['id']}"
        self(f"PUT {path}/upload", content=text or EXAMPLE.read_bytes(), name="fares.md")
        assert self(f"PUT {path}/draft", STUDY | changes)["problem"] is None
        return path

    def started(self, *, review=False, **changes):
        self(f"POST {(path := self.draft(**changes))}/start", {"review": review})
        return path

    def until(self, path, state):
        def reached():
            study = self(f"GET {path}")
            assert state == "failed" or study["state"] != "failed", study["reason"]
            assert state == "paused" or "Stopping" not in (study["reason"] or ""), study["reason"]
            return study["state"] == state

        wait_until(reached, every=0.2)
        return self(f"GET {path}")

    def finished(self, **changes):
        self.until(path := self.started(**changes), "finished")
        return path

    def ran(self, study, uploads=()):
        """For a study that is nothing like `STUDY`."""
        path = f"/studies/{self('POST /studies')['id']}"
        for name, text in uploads:
            self(f"PUT {path}/upload", content=text.encode(), name=name)
        assert self(f"PUT {path}/draft", study)["problem"] is None
        self(f"POST {path}/start")
        self.until(path, "finished")
        return path

    def ended_backtest(self):
        wait_until(lambda: not self("GET /system/backtest")["running"], every=0.2)
        return self("GET /system/backtest")

    def answer(self, path, kind, **asked):
        own = f"{path}/questions/{kind}"
        own = f"GET {own}/{self(f'POST {own}', asked)['id']}"
        wait_until(lambda: self(own)["state"] in ("answered", "failed"), every=0.2)
        return self(own)

    def deleted(self, path):
        self(f"DELETE {path}")
        wait_until(lambda: self.request(f"GET {path}").status_code == 404, every=0.2)

    def actions(self, path):
        lines = self.request(f"GET {path}/outputs/actions.jsonl").text.splitlines()
        return list(map(json.loads, lines))
