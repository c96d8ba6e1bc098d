import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest
from support import free_port, save_midi

from datamodules.sources import Download, fetch, load_corpus
from encoders.errors import InputError


@pytest.fixture
def folder(demo_folder, tmp_path):
    return shutil.copytree(demo_folder, tmp_path / "groove")


def rewrite(folder, change, encoding="utf-8"):
    table = folder / "info.csv"
    table.write_bytes(change(table.read_text()).encode(encoding))


def test_the_demo_is_called_generated(demo):
    corpus = load_corpus("demo")
    assert "generated" in corpus.name
    assert corpus.fingerprint == demo.fingerprint


def test_a_zip_and_a_parent_folder_read_like_the_folder(demo, folder, tmp_path, monkeypatch):
    archive = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "groove")
    monkeypatch.setenv("GROOVETREE_DATA", archive)
    assert load_corpus(None).fingerprint == load_corpus(tmp_path).fingerprint == demo.fingerprint


def test_only_beats_in_four_four_of_the_four_styles_are_selected(folder):
    rows = [
        "drummer1,s,rock/indie,90,beat,4-4,extra.mid,9,train",
        "drummer1,s,soul/rock,90,beat,4-4,absent.mid,9,train",
        "drummer1,s,rock,90,fill,4-4,absent.mid,9,train",
        "drummer1,s,rock,90,beat,6-8,absent.mid,9,train",
    ]
    save_midi(folder / "extra.mid", [(0, 36)])
    rewrite(folder, lambda text: text + "\n".join(rows))
    labels = {track.name: track.label for track in load_corpus(folder).tracks}
    assert (len(labels), labels["extra.mid"]) == (65, "rock")


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace(",", "\t"), "utf-16"),
        (lambda text: "Mes rythmes préférés,,\n\n" + text.replace("\n", "\n,,,\n"), "cp1252"),
        (lambda text: text.replace(",", " , ").replace("style", "Style"), "utf-8"),
        (lambda text: text.replace(",train", ",Train").replace(",rock,", ",ROCK,"), "utf-8"),
        (lambda text: text.replace("4-4,", "4/4,.\\"), "utf-8"),
        (lambda text: text + text, "utf-8"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_corpus(demo, folder, change, encoding):
    rewrite(folder, change, encoding)
    assert load_corpus(folder).fingerprint == demo.fingerprint


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda text: text.replace("4-4", "04-Apr"), "line 2: .*dates"),
        (lambda text: text.replace("4-4", "04/04"), "line 2: .*dates"),
        (lambda text: text.replace("split", "fold"), "no header row names split"),
        (lambda text: text.replace(",test", ",holdout"), "the split is 'holdout'"),
        (lambda text: text.replace(",test", ",train"), "no track is in the test split"),
        (lambda text: text.replace(",funk,", ",,", 1), "line 2 has no style"),
        (lambda text: text.replace("rock_3.mid", "gone.mid"), "gone.mid: no such file"),
        (lambda text: text.replace("rock_3.mid", "../rock_3.mid"), "rock_3.mid: no such file"),
        (lambda text: text.replace("rock_15.mid", "rock_0.mid"), "rock_0.mid is listed before"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(folder, change, cause):
    rewrite(folder, change)
    with pytest.raises(InputError, match=cause):
        load_corpus(folder)


def test_the_fingerprint_follows_notes_and_labels(demo, folder):
    rewrite(folder, lambda text: text.replace(",funk,", ",jazz,", 1))
    relabelled = load_corpus(folder).fingerprint
    save_midi(folder / "rock_0.mid", [(0, 36)])
    assert len({demo.fingerprint, relabelled, load_corpus(folder).fingerprint}) == 3


@pytest.fixture
def served(folder, tmp_path):
    archive = Path(shutil.make_archive(tmp_path / "groove", "zip", tmp_path, "groove"))
    with HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/groove.zip"
        yield Download(url, hashlib.sha256(archive.read_bytes()).hexdigest())
        server.shutdown()


def test_a_download_is_made_once(demo, served, tmp_path):
    first = fetch(served, tmp_path / "cache")
    (tmp_path / "groove.zip").unlink()
    assert fetch(served, tmp_path / "cache") == first
    assert load_corpus(first).fingerprint == demo.fingerprint


def test_a_failed_download_names_its_cause_and_the_way_out(served, tmp_path):
    failures = {
        "wrong checksum": Download(served.url, "0" * 64),
        "HTTP 404": Download(served.url + "x", served.sha256),
        "no connection": Download(f"http://127.0.0.1:{free_port()}/groove.zip", served.sha256),
    }
    for cause, download in failures.items():
        with pytest.raises(InputError, match=f"{cause}.*--data"):
            fetch(download, tmp_path / "cache")
    assert not list((tmp_path / "cache").glob("*.zip"))
