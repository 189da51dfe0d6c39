"""The servers of a deployment, beside `greenroom serve` and `greenroom llm serve`."""

from typing import Annotated

import typer

from greenroom._cli.common import Host, Port, say

app = typer.Typer()
embed = typer.Typer(help="The embedding server.", no_args_is_help=True)
ray = typer.Typer(help="The nodes of a Ray cluster.", no_args_is_help=True)
app.add_typer(embed, name="embed")
app.add_typer(ray, name="ray")

_Address = Annotated[
    str | None,
    typer.Option(metavar="IP", help="Where others reach this node [default: found]."),
]


@embed.command("serve")
def serve_embeddings(host: Host = "127.0.0.1", port: Port = 8100) -> None:
    """Serve /v1/embeddings and /v1/rerank."""
    from greenroom._runtime.embedded.encoders import serve_encoders
    from greenroom._runtime.settings import load_settings

    serve_encoders(load_settings(), host, port, say)


@ray.command()
def head(node_address: _Address = None, port: Port = 6380) -> None:
    """Run a cluster's head, which does no work of its own."""
    from greenroom._runtime.cluster.serving import serve_head
    from greenroom._runtime.settings import load_settings

    serve_head(load_settings(), node_address, port, say)


@ray.command()
def worker(
    cpus: Annotated[int, typer.Option(min=1, max=1024, help="The workers that it asks for.")] = 1,
    node_address: _Address = None,
    port: Port = 0,
) -> None:
    """Join the cluster at GREENROOM_RAY_ADDRESS, as a node that plays agents."""
    from greenroom._runtime.cluster.serving import serve_worker
    from greenroom._runtime.settings import load_settings

    serve_worker(load_settings(), node_address, port, cpus, say)
