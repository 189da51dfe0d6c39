"""The reference's tables of Zep calls, from the routes and the clients."""

import ast
import re
from collections import defaultdict

from flask import Flask

from greenroom_adapters.zep.http import VERSIONS, blueprint
from tests.support.zep import CLIENTS

OPENING = """## Zep calls

A call or an argument that is not served gets 501, with its name. [The Zep API](zep.md) has the
limits, and what differs from the hosted service.
"""


def calls(version):
    """The name, method and path of each."""
    root = CLIENTS[version] / "zep_cloud"
    for file in sorted(root.rglob("raw_client.py")):
        client = next(c for c in ast.parse(file.read_text()).body if isinstance(c, ast.ClassDef))
        for function in client.body[1:]:
            sent = next(
                node
                for node in ast.walk(function)
                if isinstance(node, ast.Call) and "httpx_client." in ast.unparse(node.func)
            )
            method = next(k.value.value for k in sent.keywords if k.arg == "method")
            path = re.sub("{.*?}", "x", ast.unparse(sent.args[0]).lstrip("f").strip("'"))
            arguments = [a.arg for a in function.args.kwonlyargs]
            yield (
                ".".join(file.relative_to(root).parts[:-1]),
                function.name,
                method,
                path,
                arguments,
            )


def table(version, api):
    (app := Flask("calls")).register_blueprint(blueprint(None))
    routes, rows = list(VERSIONS[api].values()), defaultdict(lambda: ([], []))
    for group, name, method, path, arguments in calls(version):
        endpoint, _ = app.url_map.bind("").match(f"/api/{api}/{path}", method)
        if endpoint == "zep.elsewhere":
            rows[group][1].append(f"`{name}`")
            continue
        body = routes[int(endpoint.rpartition("_")[2])][1]
        refused = [a for a in arguments if body and a in body.unsupported]
        rows[group][0].append(f"`{name}`")
        rows[group][1].extend(f"`{name}({argument}=)`" for argument in refused)
    unserved = [group for group, (served, _) in rows.items() if not served]
    whole = [g for g in unserved if g.rpartition(".")[0] not in unserved]
    return "\n".join(
        [
            f"### Client {version}\n\n| | Served | Not served |\n|---|---|---|",
            *(f"| `{g}` | {', '.join(s)} | {', '.join(n)} |" for g, (s, n) in rows.items() if s),
            f"\nNothing is served of {', '.join(f'`{group}`' for group in whole)}.\n",
        ]
    )


def section():
    return "\n".join([OPENING, table("3.30", "v2"), table("4.0", "v4")])
