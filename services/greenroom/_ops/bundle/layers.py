"""`docker save` can leave out a layer that two images share, and still succeed."""

import json
import posixpath
import tarfile
from pathlib import Path

from greenroom_simulation.errors import GateFailed


def require_layers(archive: Path) -> None:
    try:
        with tarfile.open(archive) as tar:
            members = {posixpath.normpath(member.name): member for member in tar}
            manifest = tar.extractfile(members["manifest.json"])
            images = json.load(manifest) if manifest else []
            listed = [name for image in images for name in (image["Config"], *image["Layers"])]
    except (tarfile.TarError, KeyError, TypeError, ValueError):
        raise GateFailed(f"{archive} is not the archive of an image.") from None

    def is_there(name: str) -> bool:
        member = members.get(posixpath.normpath(name))
        if member and member.issym():
            member = members.get(posixpath.normpath(f"{posixpath.dirname(name)}/{member.linkname}"))
        return member is not None

    if missing := [name for name in listed if not is_there(name)]:
        raise GateFailed(
            f"{archive} lacks {len(missing)} of the parts that it lists, such as {missing[0]}.\n"
            "Docker's containerd store can do that. Make the bundle with --tool skopeo."
        )
