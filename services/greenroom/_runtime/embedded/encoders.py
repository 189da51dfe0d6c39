"""The embedder and the reranker as a server, so that a deployment loads each of them once."""

import base64
from collections.abc import Callable
from typing import Annotated, Any, Literal, NoReturn

from flask import Flask, request
from pydantic import BaseModel, ConfigDict, Field
from werkzeug.exceptions import NotFound

from greenroom._runtime.embedded.openai import openai_app, serve
from greenroom._runtime.listening import listen, require_key, url_of
from greenroom._runtime.settings import Settings, revealed
from greenroom_adapters import embeddings, loop, reranking
from greenroom_simulation.model import Embedder

_Texts = Annotated[list[str], Field(min_length=1, max_length=2048)]


class _Request(BaseModel):
    # An ignored field would pass for an honoured one.
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)

    model: str

    def require(self, served: str) -> None:
        """Another model's vectors would mix with these unnoticed."""
        if self.model != served:
            raise NotFound(f"This server has {served}, not {self.model}.")


class _Embed(_Request):
    input: str | _Texts
    encoding_format: Literal["float", "base64"] = "float"


class _Rerank(_Request):
    query: str
    documents: _Texts


def create_app(
    embedder: tuple[str, Embedder], reranker: tuple[str, reranking.LocalReranker], key: str | None
) -> Flask:
    """Each model comes with its name."""
    app, batching = openai_app(key), embeddings.BatchingEmbedder(embedder[1])

    @app.get("/v1/models")
    def models() -> dict[str, Any]:
        cards = [{"id": name, "object": "model"} for name, _ in (embedder, reranker)]
        return {"object": "list", "data": cards}

    @app.post("/v1/embeddings")
    def embed() -> dict[str, Any]:
        asked = _Embed.model_validate_json(request.get_data())
        asked.require(embedder[0])
        texts = [asked.input] if isinstance(asked.input, str) else asked.input
        rows = [
            {
                "object": "embedding",
                "index": index,
                "embedding": base64.b64encode(vector.astype("<f4").tobytes()).decode()
                if asked.encoding_format == "base64"
                else vector.tolist(),
            }
            for index, vector in enumerate(loop.run(batching.embed(texts)))
        ]
        return {"object": "list", "model": asked.model, "data": rows}

    @app.post("/v1/rerank")
    def rerank() -> dict[str, Any]:
        asked = _Rerank.model_validate_json(request.get_data())
        asked.require(reranker[0])
        scores = loop.run(reranker[1].scores(asked.query, asked.documents))
        best_first = sorted(enumerate(scores), key=lambda pair: -pair[1])
        results = [{"index": index, "relevance_score": score} for index, score in best_first]
        return {"model": asked.model, "results": results}

    return app


def serve_encoders(
    settings: Settings, host: str, port: int, say: Callable[[str], None]
) -> NoReturn:
    key, model_cache = revealed(settings.embed_api_key), settings.model_cache(say)
    require_key(host, key, "GREENROOM_EMBED_API_KEY")
    embed = settings.embed_model or embeddings.DEFAULT_MODEL
    rerank = settings.rerank_model or reranking.DEFAULT_MODEL
    app = create_app(
        (embed, loop.run(embeddings.LocalEmbedder.load(embed, model_cache))),
        (rerank, loop.run(reranking.LocalReranker.load(rerank, model_cache))),
        key,
    )
    listener = listen(host, port)  # Only now, so that an open port means a loaded model.
    say(f"Serving {embed} and {rerank} at {url_of(listener)}/v1")
    serve(app, listener)
