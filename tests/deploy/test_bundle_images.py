"""Images through real skopeo, between real registries whose authority is a private one."""

import io
import json
import platform
import shutil
import socket
import ssl
import subprocess
import tarfile
from contextlib import contextmanager
from hashlib import sha256

import httpx
import pytest

from greenroom._ops.bundle import carriers, images
from greenroom._ops.bundle.layers import require_layers
from greenroom._ops.planner.images import IMAGES
from greenroom_simulation.errors import BadInput, GateFailed
from tests.support.authority import Authority
from tests.support.command import ROOT, Command, free_port, wait_until

IMAGES_ONLY = ("--without", "wheels", "--without", "models", "--tool", "skopeo")
greenroom = Command(ROOT)


def tar(files):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def layer(name):
    return tar({"name": name.encode()})


def layer_id(name):
    return f"sha256:{sha256(layer(name)).hexdigest()}"


def put_tiny_image(name, destination, folder):
    """One layer, holding the image's name."""
    architecture = {"x86_64": "amd64", "aarch64": "arm64"}[platform.machine()]
    rootfs = {"type": "layers", "diff_ids": [layer_id(name)]}
    config = {"architecture": architecture, "os": "linux", "config": {}, "rootfs": rootfs}
    listed = [{"Config": "config.json", "Layers": ["layer.tar"]}]
    files = {"manifest.json": listed, "config.json": config}
    encoded = {file: json.dumps(fields).encode() for file, fields in files.items()}
    (folder / "tiny.tar").write_bytes(tar(encoded | {"layer.tar": layer(name)}))
    subprocess.run(["skopeo", "copy", f"docker-archive:{folder}/tiny.tar", destination], check=True)


@contextmanager
def registry(folder, authority=None, **sections):
    port = free_port()
    http = {"addr": f"127.0.0.1:{port}"}
    if authority:
        http["tls"] = {"certificate": str(authority.certificate), "key": str(authority.key)}
    storage = {"filesystem": {"rootdirectory": str(folder / "registry")}}
    config = folder / "registry.yaml"
    config.write_text(json.dumps({"version": "0.1", "storage": storage, "http": http, **sections}))

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    # With no environment, because it would take skopeo's REGISTRY_AUTH_FILE for its own setting.
    command = [shutil.which("docker-registry"), "serve", config]
    with (
        (folder / "registry.log").open("w") as log,
        subprocess.Popen(command, env={}, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(lambda: listening() or process.poll() is not None)
            assert process.poll() is None, (folder / "registry.log").read_text()
            yield http["addr"]
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    """Trusted, by a skopeo that has none of this machine's settings, logins or images."""
    home = tmp_path_factory.mktemp("authority")
    made, settings = Authority(home), home / ".config/containers"
    settings.mkdir(parents=True)
    (settings / "policy.json").write_text('{"default": [{"type": "insecureAcceptAnything"}]}')
    (settings / "registries.conf").touch()
    (settings / "storage.conf").write_text(
        f'[storage]\ndriver = "vfs"\ngraphroot = "{home}/store"\nrunroot = "{home}/run"\n'
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOME", str(home))
        patch.setenv("REGISTRY_AUTH_FILE", str(settings / "auth.json"))
        patch.setenv("CONTAINERS_STORAGE_CONF", str(settings / "storage.conf"))
        patch.setenv("SSL_CERT_FILE", str(made.file))
        yield made


@pytest.fixture(scope="module")
def mirror(tmp_path_factory, authority):
    folder = tmp_path_factory.mktemp("mirror")
    with registry(folder, authority) as address:
        for name in IMAGES.values():
            put_tiny_image(name, f"docker://{address}/{name}", folder)
        yield address


@pytest.fixture(scope="module")
def bundle(tmp_path_factory, mirror):
    folder = tmp_path_factory.mktemp("made") / "bundle"
    greenroom("bundle", "create", folder, *IMAGES_ONLY, "--registry", mirror)
    return folder


@pytest.fixture
def site(tmp_path, authority):
    with registry(tmp_path, authority) as address:
        yield address


def ask(address, authority, path):
    trusting = ssl.create_default_context(cafile=authority.file)
    accept = {"Accept": "application/vnd.docker.distribution.manifest.v2+json"}
    url = f"https://{address}/v2/{path}"
    return httpx.get(url, headers=accept, verify=trusting, trust_env=False).raise_for_status()


def push(bundle, address, status=0):
    return greenroom("bundle", "push", bundle, address, "--tool", "skopeo", status=status)


def test_images_arrive_in_the_sites_registry_with_the_digests_that_are_printed(
    bundle, site, authority
):
    greenroom("bundle", "verify", bundle)
    printed = push(bundle, f"{site}/team/").stdout.splitlines()
    for name, line in zip(IMAGES.values(), printed, strict=True):
        repository, tag = f"team/{name}".split(":")
        manifest = ask(site, authority, f"{repository}/manifests/{tag}")
        assert line == f"{site}/team/{name}@{manifest.headers['Docker-Content-Digest']}"
        config = ask(site, authority, f"{repository}/blobs/{manifest.json()['config']['digest']}")
        assert config.json()["rootfs"]["diff_ids"] == [layer_id(name)]


def test_each_archive_has_the_tag_that_compose_will_ask_docker_for(bundle):
    listed = json.loads((bundle / "manifest.json").read_text())["images"]
    assert [image["name"] for image in listed] == list(IMAGES.values())
    for image in listed:
        with tarfile.open(bundle / image["file"]) as archive:
            [described] = json.load(archive.extractfile("manifest.json"))
        [tag] = described["RepoTags"]
        assert tag.endswith(f"/{image['name']}")  # After Docker's own default registry.
        assert "127.0.0.1" not in tag


def test_the_licence_list_flags_falkordb(bundle):
    assert "**falkordb/falkordb-server** (SSPL-1.0)" in (bundle / "LICENCES.md").read_text()


def test_a_registry_whose_authority_is_unknown_gets_nothing(bundle, site, authority, monkeypatch):
    monkeypatch.delenv("SSL_CERT_FILE")
    assert "set SSL_CERT_FILE" in push(bundle, site, status=2).stderr
    monkeypatch.setenv("SSL_CERT_FILE", "absent.pem")
    assert "SSL_CERT_FILE: cannot read absent.pem" in push(bundle, site, status=2).stderr
    assert ask(site, authority, "_catalog").json() == {"repositories": []}


def test_a_registry_without_tls_is_refused(bundle, tmp_path):
    with registry(tmp_path) as address:
        assert "must speak TLS" in push(bundle, address, status=2).stderr
    assert "that it is running" in push(bundle, address, status=4).stderr


def test_a_registry_that_wants_a_login_says_how(bundle, tmp_path, authority):
    (tmp_path / "users").touch()
    auth = {"htpasswd": {"realm": "site", "path": str(tmp_path / "users")}}
    with registry(tmp_path, authority, auth=auth) as address:
        assert "`skopeo login`" in push(bundle, address, status=2).stderr


def test_one_changed_archive_stops_every_push(bundle, site, authority, tmp_path):
    copy = shutil.copytree(bundle, tmp_path / "bundle")
    [archive] = copy.glob("images/falkordb*")
    archive.write_bytes(archive.read_bytes()[:-1])
    assert f"changed: {archive.name}" in push(copy, site, status=3).stderr
    assert ask(site, authority, "_catalog").json() == {"repositories": []}


def test_a_create_that_is_taken_up_again_keeps_images_and_drops_those_not_wanted(
    site, mirror, tmp_path
):
    create = ("bundle", "create", tmp_path / "bundle", *IMAGES_ONLY, "--registry")
    for role in ("greenroom", "vllm"):
        put_tiny_image(IMAGES[role], f"docker://{site}/{IMAGES[role]}", tmp_path)
    assert "does not hold that image" in greenroom(*create, site, status=2).stderr
    assert IMAGES["vllm"] not in greenroom(*create, site, status=2).stderr

    greenroom(*create, mirror, "--profile", "cpu")
    archives = sorted(path.name.partition("_")[0] for path in tmp_path.glob("bundle/images/*"))
    assert archives == ["falkordb", "greenroom"]


def test_with_no_registry_greenrooms_image_is_the_one_built_here(authority, tmp_path):
    def gather():
        return images.gather("greenroom", tmp_path, tmp_path, carriers.Skopeo(), None, print)

    with pytest.raises(BadInput, match="podman build -f infra/Dockerfile"):
        gather()
    name = IMAGES["greenroom"]
    put_tiny_image(name, f"containers-storage:localhost/{name}", tmp_path)
    assert layer(name) in (tmp_path / gather().file).read_bytes()


def test_the_program_is_whichever_is_there(tmp_path, monkeypatch):
    skopeo = shutil.which("skopeo")
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BadInput, match="Images need skopeo, or docker"):
        carriers.choose(None)
    (tmp_path / "skopeo").symlink_to(skopeo)
    assert carriers.choose(None).program == "skopeo"


def test_an_archive_that_lacks_a_layer_which_it_lists_is_refused(tmp_path):
    listed = json.dumps([{"Config": "config.json", "Layers": ["a.tar", "shared.tar"]}]).encode()
    files = {"manifest.json": listed, "config.json": b"{}", "a.tar": layer("a")}
    (archive := tmp_path / "image.tar").write_bytes(tar(files | {"shared.tar": layer("b")}))
    require_layers(archive)
    archive.write_bytes(tar(files))
    with pytest.raises(GateFailed, match=r"lacks 1 of .* shared\.tar"):
        require_layers(archive)
