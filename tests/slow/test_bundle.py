"""A bundle of the real chart and docs, with models of a few bytes."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import sysconfig
from types import SimpleNamespace

import pytest

from greenroom._ops.bundle import checkout, checksums, weights
from greenroom._ops.bundle.images import checked_registry
from greenroom._ops.bundle.reading import Bundle
from greenroom_simulation.errors import BadInput, GateFailed
from tests.support.command import ROOT, Command
from tests.support.hub import CHAT, CHAT_FILES, MODELS, Hub, content

MODELS_ONLY = ("--without", "wheels", "--without", "images")
SHARD = f"models/{CHAT}/model-2.safetensors"
greenroom = Command(ROOT).apart
"""The hub's client reads HF_ENDPOINT once, on import."""


@pytest.fixture(scope="module")
def shared_hub(tmp_path_factory):
    with Hub() as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_ENDPOINT", running.url)
        patch.setenv("HF_HOME", str(tmp_path_factory.mktemp("hub")))
        yield running


@pytest.fixture
def hub(shared_hub):
    shared_hub.sent.clear()
    yield shared_hub
    shared_hub.refused, shared_hub.garbled = set(), set()


@pytest.fixture(scope="module")
def made(tmp_path_factory, shared_hub):
    folder = tmp_path_factory.mktemp("made") / "bundle"
    greenroom("bundle", "create", folder, *MODELS_ONLY)
    return folder


@pytest.fixture
def bundle(made, tmp_path):
    return shutil.copytree(made, tmp_path / "bundle")


def place(bundle, volume):
    said = []
    weights.place(Bundle.open(bundle), volume, said.append)
    return said


def reseal(bundle, **changes):
    path = bundle / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))
    (bundle / "SHA256SUMS").unlink()
    checksums.write(bundle)


def test_a_bundle_holds_what_a_server_needs_of_each_model_and_no_other_format(made):
    expected = {f"{model}/{file}" for model, files in MODELS.items() for file in files}
    assert checksums.names_in(made / "models") == expected
    assert not any(path.is_symlink() for path in made.rglob("*"))


def test_a_bundle_holds_the_chart_the_stack_the_alerts_and_the_manual(made):
    for name in ("helm/greenroom/Chart.yaml", "compose/compose.yaml", "docs/deploying.md"):
        assert (made / name).read_bytes() == (ROOT / name).read_bytes()
    assert any("alerts" in path.name for path in made.rglob("*.y*ml"))


def test_secrets_that_lie_in_the_checkout_stay_there(tmp_path):
    (tmp_path / "compose").mkdir()
    for name in ("compose.yaml", ".env"):
        (tmp_path / "compose" / name).touch()
    for command in (("init", "--quiet"), ("add", "compose/compose.yaml")):
        subprocess.run(["git", "-C", tmp_path, *command], check=True)
    checkout.gather(tmp_path, tmp_path / "content", installer=False)
    assert checksums.names_in(tmp_path / "content") == {"compose/compose.yaml"}


def test_the_licence_list_flags_only_the_model_with_terms_of_its_own(made):
    flagged, _, listed = (made / "LICENCES.md").read_text().partition("## Models")
    assert f"**{CHAT}** (qwen)" in flagged
    assert [model in flagged for model in MODELS] == [True, False, False]
    assert all(model in listed for model in MODELS)


def test_verify_and_sha256sum_both_pass_a_whole_bundle(made):
    fingerprint = hashlib.sha256((made / "SHA256SUMS").read_bytes()).hexdigest()
    assert fingerprint in greenroom("bundle", "verify", made).stdout
    checked = subprocess.check_output(["sha256sum", "--strict", "-c", "SHA256SUMS"], cwd=made)
    assert checked.count(b": OK\n") == len(checksums.names_in(made)) - 1


def test_verify_names_what_is_missing_changed_and_extra(bundle):
    (bundle / "LICENSE").unlink()
    (bundle / SHARD).write_bytes((bundle / SHARD).read_bytes()[::-1])
    (bundle / "docs/stray.md").touch()
    done = greenroom("bundle", "verify", bundle, "--json", status=3)
    assert f"missing: LICENSE\n  changed: {SHARD}\n  extra: docs/stray.md\n" in done.stderr
    assert json.loads(done.stdout) | {"fingerprint": None} == {
        **{"ok": False, "fingerprint": None},
        **{"missing": ["LICENSE"], "changed": [SHARD], "extra": ["docs/stray.md"]},
    }


@pytest.mark.parametrize("line", ["half a li", f"{'0' * 64}  ../outside", f"{'0' * 64}  /outside"])
def test_a_damaged_list_of_checksums_is_refused(bundle, line):
    with (bundle / "SHA256SUMS").open("a") as sums:
        sums.write(line)
    with pytest.raises(GateFailed, match=r"Line \d+ of .* is damaged"):
        Bundle.open(bundle)


def test_a_manifest_that_is_changed_or_of_a_later_format_is_refused(bundle):
    (bundle / "manifest.json").write_text("{}")
    with pytest.raises(GateFailed, match="does not match"):
        Bundle.open(bundle)
    reseal(bundle, format=2)
    with pytest.raises(BadInput, match="newer Greenroom"):
        Bundle.open(bundle)


def test_a_create_that_failed_is_no_bundle_and_goes_on_where_it_was(hub, made, tmp_path):
    folder, create = tmp_path / "bundle", ("bundle", "create", tmp_path / "bundle", *MODELS_ONLY)
    hub.sent.clear()
    hub.refused = {"model-2.safetensors"}
    assert "The same command goes on" in greenroom(*create, status=4).stderr
    for attempt in (folder, tmp_path / "bundle.partial", tmp_path / "bundle.partial/content"):
        with pytest.raises(BadInput, match="not a finished bundle"):
            Bundle.open(attempt)

    hub.refused, hub.garbled = set(), {"model-2.safetensors"}
    assert "does not match the hub's checksum" in greenroom(*create, status=3).stderr
    hub.garbled = set()
    greenroom(*create)
    assert hub.sent.count((CHAT, "model-1.safetensors")) == 1
    assert Bundle.open(folder).under("models") == Bundle.open(made).under("models")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [
        (("--profile", "awq-9x9"), {}, "awq-1x80, awq-2x48"),
        (("--model", "../weights"), {}, "as org/name"),
        (("--model", "Qwen/Mistyped"), {}, "no model Qwen/Mistyped"),
        ((), {"offline": 1}, "GREENROOM_OFFLINE"),
    ],
)
def test_create_refuses_before_it_gathers_anything(hub, tmp_path, options, settings, cause):
    done = greenroom(
        "bundle", "create", tmp_path / "b", *MODELS_ONLY, *options, status=2, **settings
    )
    assert cause in done.stderr
    assert (hub.sent, list(tmp_path.iterdir())) == ([], [])


def test_create_needs_a_checkout_and_overwrites_nothing(made, tmp_path):
    create = ("bundle", "create", *MODELS_ONLY)
    assert "git checkout" in Command(tmp_path)(*create, "new", status=2).stderr
    assert "exists already" in greenroom(*create, made, status=2).stderr
    (tmp_path / "new.partial/photos").mkdir(parents=True)
    assert "is in the way" in greenroom(*create, tmp_path / "new", status=2).stderr


@pytest.mark.parametrize(
    "registry",
    ["harbor", "harbor/team", "https://registry.example.internal", "a.internal/Team", ""],
)
def test_a_registry_that_could_be_misread_is_refused(registry):
    with pytest.raises(BadInput, match="full host name"):
        checked_registry(registry)


def test_weights_are_readable_by_anyone_whatever_the_umask(made, tmp_path):
    volume, before = tmp_path / "srv/models", os.umask(0o077)
    try:
        greenroom("bundle", "weights", made, volume)
    finally:
        os.umask(before)
    assert not checksums.compare(volume, Bundle.open(made).under("models"))
    assert (volume / CHAT / "LICENSE").read_bytes() == content(CHAT, "LICENSE")
    for path in (volume, *volume.rglob("*")):
        assert path.stat().st_mode & 0o777 == (0o755 if path.is_dir() else 0o644), path
    assert place(made, volume) == [f"{model} is there already" for model in MODELS]


def test_a_damaged_model_is_not_left_on_the_volume_and_a_mended_one_is_finished(
    bundle, made, tmp_path
):
    (bundle / SHARD).write_bytes(b"cut sho")
    (bundle / f"models/{CHAT}/vocab.json").unlink()
    with pytest.raises(GateFailed, match=r"missing: vocab\.json\n  changed: model-2\.safetensors"):
        place(bundle, tmp_path / "models")
    assert not (tmp_path / "models" / CHAT).exists()

    place(made, tmp_path / "models")
    assert checksums.names_in(tmp_path / "models" / CHAT) == set(CHAT_FILES)
    assert not checksums.compare(tmp_path / "models", Bundle.open(made).under("models"))


def test_another_model_of_the_same_name_is_never_overwritten(made, tmp_path):
    theirs = tmp_path / "models" / CHAT / "config.json"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("tuned")
    with pytest.raises(BadInput, match=r"changed: config\.json"):
        place(made, tmp_path / "models")
    assert theirs.read_text() == "tuned"


def test_a_volume_that_is_closed_too_small_or_in_the_bundle_is_refused(
    bundle, tmp_path, monkeypatch
):
    (tmp_path / "closed").mkdir(mode=0o700)
    with pytest.raises(BadInput, match=r"chmod a\+rX"):
        place(bundle, tmp_path / "closed")
    with pytest.raises(BadInput, match="inside the bundle"):
        place(bundle, bundle / "volume")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(BadInput, match="Make room"):
        place(bundle, tmp_path / "small")


def test_a_part_that_was_left_out_is_named(made):
    assert "made without images" in greenroom("bundle", "load", made, status=2).stderr


@pytest.fixture
def install(bundle, tmp_path):
    """Runs the script on a bundle whose one wheel is not a real one."""
    shutil.copy(ROOT / "infra/install.py", bundle)
    (bundle / "wheels").mkdir()
    (bundle / "wheels/pip-1-py3-none-any.whl").write_text("not a wheel")
    here = {"python": sysconfig.get_python_version(), "machine": platform.machine()}

    def run(status, damage=lambda: None, **needs):
        reseal(bundle, wheels=here | {"glibc": "2.17", "cpu_flags": []} | needs)
        damage()
        command = [sys.executable, "-I", "-S", bundle / "install.py", tmp_path / "venv"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        assert not (tmp_path / "venv").exists()
        return done.stderr

    return run


def test_the_script_installs_no_changed_wheel(install, bundle):
    said = install(3, lambda: (bundle / "wheels/pip-1-py3-none-any.whl").write_text("other"))
    assert "changed: wheels/pip-1-py3-none-any.whl" in said


def test_the_script_names_the_python_that_the_wheels_need(install):
    assert "The wheels are for Python 3.99" in install(2, python="3.99")


def test_the_script_warns_of_an_older_machine_and_leaves_nothing_if_pip_fails(install):
    said = install(1, cpu_flags=["avx1024"], glibc="2.100")
    assert "built for a machine with avx1024, glibc 2.100" in said
    assert "pip could not install" in said
