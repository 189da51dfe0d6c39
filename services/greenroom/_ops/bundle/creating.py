"""Making a bundle. It is gathered under another name, and gets its own only once it is whole."""

import os
import shutil
from collections.abc import Callable, Collection
from importlib.metadata import version
from pathlib import Path

from greenroom._ops.bundle import checkout, checksums, images, licences, manifest, models, wheels
from greenroom._ops.bundle.order import Order
from greenroom._ops.bundle.reading import Bundle
from greenroom_adapters.locks import sole_writer
from greenroom_simulation.errors import BadInput, GreenroomError

_CONTENT = "content"
"""What will be the bundle."""
_KEPT = "kept"
"""What an attempt leaves for the next, and the bundle will not hold."""


def create(folder: Path, order: Order, say: Callable[[str], None]) -> Bundle:
    if folder.exists():
        raise BadInput(f"{folder} exists already. Give a new folder.")
    root, partial = checkout.find(), folder.with_name(f"{folder.name}.partial")
    content, ours = partial / _CONTENT, (_CONTENT, _KEPT, ".lock")
    if partial.exists() and any(path.name not in ours for path in partial.iterdir()):
        raise BadInput(f"{partial} is in the way, and is not an unfinished bundle. Move it.")
    # A mistyped name should not wait behind a long download.
    listings = [models.Listing.of(name) for name in order.models]
    with sole_writer(partial):
        try:
            _gather(root, partial, order, listings, say)
            say("Computing checksums")
            checksums.write(content)
        except (GreenroomError, OSError) as error:
            error.add_note(f"{partial} keeps what is done. The same command goes on from there.")
            raise
        os.sync()  # Or a power cut could leave the rename without the data.
        content.rename(folder)
        shutil.rmtree(partial)
    return Bundle.open(folder)


def _gather(
    root: Path,
    partial: Path,
    order: Order,
    listings: list[models.Listing],
    say: Callable[[str], None],
) -> None:
    content, kept = partial / _CONTENT, partial / _KEPT
    (content / checksums.FILE).unlink(missing_ok=True)
    files = checkout.gather(root, content, installer=order.wheels)
    saved = [
        images.gather(role, content, kept, order.carrier, order.registry, say)
        for role in order.images
        if order.carrier
    ]
    files += [content / image.file for image in saved]
    platform, packages = None, []
    if order.wheels:
        platform = wheels.gather(root, content / wheels.FOLDER, kept, native=order.native, say=say)
        packages = list((content / wheels.FOLDER).glob("*.whl"))
    for listing in listings:
        target, quantised = content / listing.model.folder, listing.model.name == order.quantised
        files += models.gather(listing, target, quantised=quantised, say=say)
    _remove_all_but(content, {*files, *packages})
    described = manifest.Manifest(
        version=version("greenroom"),
        commit=checkout.commit(root),
        profile=order.profile,
        wheels=platform,
        models=[listing.model for listing in listings],
        images=saved,
    )
    (content / manifest.FILE).write_text(described.model_dump_json(indent=2) + "\n", "utf-8")
    (content / licences.FILE).write_text(licences.listed(described, packages), "utf-8")


def _remove_all_but(content: Path, wanted: Collection[Path]) -> None:
    """The hub's bookkeeping goes, and whatever only an earlier attempt's options asked for."""
    for path in sorted(content.rglob("*"), reverse=True):
        if path.is_dir():
            if not any(path.iterdir()):
                path.rmdir()
        elif path not in wanted:
            path.unlink()
