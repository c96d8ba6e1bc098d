from tune.report.folder import write_folder


def contents(folder):
    return {p.name: p.read_bytes() for p in folder.rglob("[!.]*") if p.is_file()}


def test_a_report_replaces_its_own_files_and_no_others(tmp_path):
    folder = write_folder(tmp_path, "s", "data", {"index.html": b"1", "scores/old.csv": b"1"})
    (folder / "scores" / "mine.csv").write_bytes(b"mine")
    assert write_folder(tmp_path, "s", "data", {"index.html": b"2"}) == folder == tmp_path / "s"
    assert contents(folder) == {"index.html": b"2", "mine.csv": b"mine"}


def test_two_corpora_under_one_name_get_a_report_each(tmp_path):
    names = [write_folder(tmp_path, "s", data, {"a": data.encode()}).name for data in "xyyx"]
    assert names == ["s", "s-2", "s-2", "s"]
    assert [contents(tmp_path / name) for name in ("s", "s-2")] == [{"a": b"x"}, {"a": b"y"}]


def test_an_edited_or_foreign_file_sends_the_report_elsewhere(tmp_path):
    (write_folder(tmp_path, "s", "data", {"table.tex": b"1"}) / "table.tex").write_bytes(b"edited")
    (tmp_path / "s-2").mkdir()
    (tmp_path / "s-2" / "table.tex").write_bytes(b"mine")
    assert write_folder(tmp_path, "s", "data", {"table.tex": b"2"}).name == "s-3"
    kept = [contents(tmp_path / name)["table.tex"] for name in ("s", "s-2")]
    assert kept == [b"edited", b"mine"]
