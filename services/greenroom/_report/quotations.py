"""A run's posts as a report shows them. A quotation is always the post's own text."""

from collections.abc import Iterator

from greenroom._report.blocks import Block, Paragraph, Post
from greenroom._report.wording import counted
from greenroom_simulation.analysis.history import Camp, History
from greenroom_simulation.events import Event, headline

_TRANSCRIPT_POSTS = 300


class Quotations:
    def __init__(self, history: History, number: int) -> None:
        """`number` tells this run from others in the report."""
        self._history = history
        self.number = number
        self._quoted: set[int] = set()

    def __contains__(self, post: Event) -> bool:
        return post.id in self._quoted

    def quote(self, post: Event) -> Post:
        self._quoted.add(post.id)
        return self._post(post, listed=False)

    def transcript(self) -> Iterator[Block]:
        """Call it last, so that it has every post that was quoted."""
        posts = self._history.posts
        if len(posts) > _TRANSCRIPT_POSTS:
            yield Paragraph(
                f"These are the first {_TRANSCRIPT_POSTS} of {len(posts):,} posts, and those "
                "quoted above. All are in actions.jsonl."
            )
        for id, post in posts.items():
            if id <= _TRANSCRIPT_POSTS or id in self._quoted:
                yield self._post(post, listed=True)

    def _post(self, post: Event, listed: bool) -> Post:
        history, scene = self._history, self._history.scene
        name, shown = scene.name(post, unmasked=True), scene.name(post)
        origin = f"your {post.origin}" if post.scheduled else "simulated"
        author = f"{name} ({origin}{f', as {shown}' * (shown != name)})"
        target = (
            "" if post.target is None else scene.name(history.posts[post.target], unmasked=True)
        )
        responses = len(history.responses[post.id])
        byline = f"{headline(author, post, target)}, round {post.round}"
        return Post(
            f"post-{self.number}-{post.id}",
            post.id,
            byline + (f", {counted(responses, 'response')}" if responses else ""),
            post.text,
            history.camp(post) or Camp.UNDECIDED,
            listed,
        )
