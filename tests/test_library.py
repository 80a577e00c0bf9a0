"""Getting, adding, carrying and removing models, against a loopback hub."""

import hashlib
import json
import os
import socket
import zipfile
from dataclasses import replace

import pytest
import tiny_models

from deprisk_desktop.domain.errors import CancelledError, DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.library import catalogue, language_files
from deprisk_desktop.library.catalogue import LanguageEntry, PinnedFile
from deprisk_desktop.study import bundling, library, shelf

posix = pytest.mark.skipif(os.name != "posix", reason="limits the size of files")


@pytest.fixture
def entry(hub, tiny):
    """Longer than two of the library's chunks, so that it can be interrupted."""
    hub.files["big.gguf"] = content = tiny.read_bytes() + bytes(25_000_000)
    file = PinnedFile("big.gguf", len(content), hashlib.sha256(content).hexdigest())
    return LanguageEntry("big", "Big", "lab/big", "0" * 40, "MIT", (file,), "llama")


def states():
    return {model.name: model.state for model in shelf.shelf().models}


def limit_files_to(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_the_catalogue_is_pinned_and_says_what_is_not_measured(cli, home):
    listed = {model["name"]: model for model in json.loads(cli("models", "list", "--json").out)}
    for name, entry in catalogue.language_models().items():
        assert all(len(file.sha256) == 64 for file in entry.files)
        assert listed[name]["licence"]
        assert listed[name]["memory"] > entry.size
        assert bool(entry.preference) == ("not measured" in listed[name]["measured"]) == ("smollm2" not in name)
    assert not list(home.iterdir())


def test_a_download_stops_resumes_and_is_never_used_in_part(hub, entry, monkeypatch):
    monkeypatch.setitem(catalogue.language_models(), "big", entry)
    job = Job(lambda progress: job.cancel())
    with pytest.raises(CancelledError):
        library.download(entry, job)
    assert states()["big"].endswith("% downloaded")
    with pytest.raises(DepRiskError, match="models download big"):
        library.find_model("big", Job())
    for _ in range(2):
        library.download(entry, Job())
    assert library.find_model("big", Job()).path.read_bytes() == hub.files["big.gguf"]
    assert ["Range" in headers for headers in hub.seen] == [False, True]
    assert not any("Authorization" in headers for headers in hub.seen)


def test_a_damaged_file_is_refused_and_a_new_download_mends_it(hub, entry):
    library.download(entry, Job())
    model = library.find_model("big", Job())
    with model.path.open("r+b") as file:
        file.seek(20_000)
        file.write(b"rot")
    with pytest.raises(DepRiskError, match="changed or is damaged"):
        language_files.verified_path(model, Job())
    library.download(entry, Job())
    assert language_files.verified_path(model, Job()).read_bytes() == hub.files["big.gguf"]


@pytest.mark.parametrize("tamper", [lambda c: c[:-1] + b"!", lambda c: c[:-1], lambda c: c * 2])
def test_a_changed_file_is_discarded(hub, entry, tamper):
    hub.tamper = tamper
    with pytest.raises(DepRiskError, match=r"does not match its SHA-256.*publisher has changed"):
        library.download(entry, Job())
    assert (language_files.listed(), language_files.fetched_bytes(entry)) == ({}, 0)


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [
        (401, "GatedRepo", "gated.*Accept its terms"),
        (404, "EntryNotFound", "no such public file"),
        (407, "", "proxy refused"),
        (500, "", "status 500"),
    ],
)
def test_each_refusal_says_what_to_do(hub, entry, status, code, advice):
    hub.status, hub.error_code = status, code
    for attempt in (lambda: library.download(entry, Job()), lambda: library.entry_on_hub("lab/big", "big.gguf")):
        with pytest.raises(DepRiskError, match=f"{advice}.*in any browser"):
            attempt()


def test_no_network_and_a_dead_proxy(hub, cli):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        nowhere = f"http://127.0.0.1:{closed.getsockname()[1]}"
        direct = {name: "" for name in os.environ if name.lower().endswith("_proxy")}
        for env, advice in (
            ({"HF_ENDPOINT": nowhere}, "Check the network"),
            ({"http_proxy": nowhere}, "proxy in HTTP_PROXY"),
        ):
            assert advice in cli("models", "download", "lab/big", "big.gguf", env=direct | env, ok=False).err


@posix
def test_a_full_disk_is_foreseen_or_survived(hub, entry, cli):
    with pytest.raises(DepRiskError, match="too full"):
        library.download(replace(entry, files=(replace(entry.files[0], size=10**15),)), Job())
    assert not hub.seen
    command = "models", "download", "lab/big", "big.gguf"
    assert "is full" in cli(*command, ok=False, preexec_fn=limit_files_to(12_000_000)).err
    assert "big is ready" in cli(*command).out
    assert "Range" in hub.seen[-1]
    assert not any("Authorization" in headers for headers in hub.seen)


def test_a_model_too_large_for_the_memory_needs_a_yes(hub, entry, cli):
    hub.claimed_size = 45 * 10**11
    assert "will not fit" in cli("models", "download", "lab/big/big.gguf", ok=False).err
    assert hub.methods == ["HEAD"]


def test_a_file_from_the_hub_that_is_no_language_model_is_not_kept(hub):
    hub.files["x.gguf"] = b"GGUF and then nonsense"
    with pytest.raises(DepRiskError, match="cannot read"):
        library.download(library.entry_on_hub("lab/x", "x.gguf"), Job())
    assert not language_files.listed()


def test_ollamas_and_lm_studios_models_are_found_and_never_copied_or_deleted(home, tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    store, studio = tmp_path / ".ollama" / "models", tmp_path / ".lmstudio" / "models" / "lab"
    for folder in (store / "blobs", manifests := store / "manifests" / "host" / "library" / "tiny", studio):
        folder.mkdir(parents=True)
    blob = tiny_models.write_model(store / "blobs" / "sha256-abc", seed=1)
    layer = {"mediaType": "application/vnd.ollama.image.model", "digest": "sha256:abc"}
    (manifests / "1b").write_text(json.dumps({"layers": [layer]}))
    tiny_models.write_model(studio / "Tiny Q4.GGUF", seed=2)
    tiny_models.write_model(studio / "base.gguf", template=None)
    (studio / "mmproj-tiny.gguf").touch()
    assert states().items() >= {"ollama-tiny-1b": "in Ollama", "tiny-q4": "in LM Studio"}.items()

    assert bundling.add(store.parent, Job()).names == ["ollama-tiny-1b"]
    report = bundling.add(studio.parent, Job())
    assert (report.names, ["no chat template" in why for why in report.passed_over]) == (["tiny-q4"], [True])
    assert (library.find_model("ollama-tiny-1b", Job()).path, list(home.rglob("*.gguf"))) == (blob, [])
    library.remove("ollama-tiny-1b")
    (studio / "Tiny Q4.GGUF").unlink()
    assert states().items() >= {"ollama-tiny-1b": "in Ollama", "tiny-q4": "file missing"}.items()


def test_an_added_file_cannot_take_another_models_name(tmp_path, tiny):
    names = [
        library.add_file(tiny_models.write_model(tmp_path / f"{name}.gguf", seed=n), Job())
        for n, name in enumerate(["qwen3-4b", "starter"])
    ]
    assert names == ["qwen3-4b-2", "starter-2"]
    assert library.add_file(tiny, Job(), "../../out", copy=True) == "qwen3-4b-2"  # the same bytes
    assert library.find_model("qwen3-4b-2", Job()).path.parent.name == "models"
    with pytest.raises(DepRiskError, match="no model"):
        library.remove("../models")


@pytest.mark.parametrize(
    ("name", "spoil", "cause"),
    [
        ("a.gguf", lambda content: content[:-5000], "damaged or incomplete"), ("a.gguf", lambda _: b"", "not a GGUF"),
        ("a.gguf", lambda _: b"<html>Sign in</html>", "not a GGUF"), ("a-00001-of-00003.gguf", bytes, "split model"),
    ],
)  # fmt: skip
def test_a_bad_file_is_refused_with_its_cause(tmp_path, tiny, name, spoil, cause):
    (tmp_path / name).write_bytes(spoil(tiny.read_bytes()))
    with pytest.raises(DepRiskError, match=cause):
        bundling.add(tmp_path / name, Job())


def test_a_bundle_equips_a_computer_that_has_no_network(hub, cli, tiny, project, add, tmp_path):
    cli("models", "download", "starter")
    cli("models", "add", tiny)
    assert "starter, tiny" in cli("models", "bundle", "stick.bundle", "starter", "tiny").out
    hub.seen.clear()
    lab = {"DEPRISK_HOME": str(tmp_path / "lab")}
    assert cli("models", "add", "stick.bundle", env=lab).out.split() == ["Added", "starter.", "Added", "tiny."]
    (tmp_path / "stick.bundle").unlink()
    add("text\nI feel so alone.\n")
    for model in ("starter", "tiny"):
        assert "1 rated" in cli("label", project.path, "--model", model, "--allow-unfit", env=lab).out
    assert not hub.seen


@pytest.mark.parametrize("spoil", [lambda c: c[:-2000], lambda c: c[:9000] + b"!" + c[9001:], lambda c: c[:200]])
def test_a_damaged_bundle_installs_nothing(home, tiny, tmp_path, spoil):
    bundling.bundle(out := tmp_path / "b.bundle", [str(tiny)], Job())
    library.remove("tiny")
    out.write_bytes(spoil(out.read_bytes()))
    with pytest.raises(DepRiskError, match="damaged or incomplete"):
        bundling.add(out, Job())
    assert not [*home.rglob("*.gguf*"), *language_files.listed()]


def test_a_name_in_a_bundle_is_not_a_path(home, tiny, tmp_path):
    content = tiny.read_bytes()
    file = {
        "kind": "language model",
        "name": "../../out",
        "size": len(content),
        "sha256": hashlib.sha256(content).hexdigest(),
    }
    with zipfile.ZipFile(out := tmp_path / "b.bundle", "w") as archive:
        archive.writestr("deprisk-bundle.json", json.dumps({"format": 1, "files": [file]}))
        archive.writestr("language model/../../out", content)
    assert bundling.add(out, Job()).names == ["out"]
    assert (home / "models" / "out.gguf").exists()


@posix
def test_a_bundle_replaces_no_other_file_and_knows_a_fat32_stick(cli, tiny, project, tmp_path):
    assert "is not a bundle" in cli("models", "bundle", project.path, tiny, ok=False).err
    assert "exFAT" in cli("models", "bundle", "b.bundle", tiny, ok=False, preexec_fn=limit_files_to(50_000)).err
    assert not list(tmp_path.glob("b.bundle*"))


def test_a_file_that_the_user_put_among_the_models_outlives_its_removal(cli, tiny, home):
    (home / "models").mkdir()
    (own := home / "models" / "mine.gguf").write_bytes(tiny.read_bytes())
    cli("models", "add", own)
    cli("models", "remove", "mine")
    assert own.exists()
