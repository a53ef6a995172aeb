import os

import pytest

from sitegraph import BuildError, UsageError
from sitegraph.sources.folder.walk import Walk
from tests.sites import exported, html, outcomes, write


def test_a_folder_is_a_site_whose_addresses_hold_no_path(workspace, tmp_path):
    files = {
        "index.html": html("Home", links=["guide/", "/a%20b%23.HTM", "plain", "missing.html"]),
        "guide/index.html": html("Guide", links=["../index.html#top"]),
        "a b#.HTM": html("Odd"),
        "plain.html": html("Plain"),
        "style.css": "",
        ".git/hidden.html": html("Hidden"),
    }
    site = workspace.site(workspace.build(write(tmp_path / "my docs", files)).site)
    assert site.name == "my-docs"
    assert outcomes(site) == dict.fromkeys(["index.html", "guide/index.html", "a%20b%23.HTM", "plain.html"], "read") | {
        "style.css": "noise",
        ".git/": "pruned",
    }
    assert site.stats().summary.links == 4
    assert str(tmp_path) not in str(exported(site))


def test_base_url(workspace, tmp_path):
    folder = write(tmp_path / "docs", {"a.html": html("A", links=["https://x.example/v1/b.html"]), "b.html": html("B")})
    summary = workspace.build(folder, base_url="https://x.example/v1")
    assert summary.links == 1
    assert workspace.site("docs").page("b.html").url == "https://x.example/v1/b.html"


def test_links_out_of_the_folder_and_pipes_are_not_read(workspace, tmp_path):
    folder = write(tmp_path / "docs", {"a.html": html("A")})
    write(tmp_path, {"secret.html": html("Secret")})
    (folder / "leak.html").symlink_to(tmp_path / "secret.html")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe.html")
    site = workspace.site(workspace.build(folder).site)
    assert outcomes(site) == {
        "a.html": "read",
        "leak.html": "outside_folder",
        "loop": "duplicate",
        "pipe.html": "unsupported",
    }


def test_a_file_that_becomes_a_link_once_it_is_listed_is_not_read(workspace, tmp_path, monkeypatch):
    def list_and_swap(walk, files=Walk.files):
        listed = files(walk)
        (folder / "more").rename(tmp_path / "moved")
        (folder / "more").symlink_to(write(tmp_path / "outside", {"b.html": html("Secret")}))
        return listed

    folder = write(tmp_path / "docs", {"a.html": html("A"), "more/b.html": html("B")})
    monkeypatch.setattr(Walk, "files", list_and_swap)
    assert outcomes(workspace.site(workspace.build(folder).site)) == {"a.html": "read", "more/b.html": "unreadable"}


def test_a_folder_that_moved_and_left_a_link_is_refreshed(workspace, tmp_path):
    workspace.build(folder := write(tmp_path / "old/manual", {"a.html": html("A")}))
    folder.symlink_to(write(folder.rename(tmp_path / "new"), {"b.html": html("B")}))
    assert workspace.build("manual").pages == 2


def test_a_different_source_never_replaces_a_site(workspace, tmp_path):
    first, second = (write(tmp_path / parent / "docs", {"a.html": html(parent)}) for parent in ("one", "two"))
    assert [workspace.build(folder).site for folder in (first, second, first)] == ["docs", "docs-2", "docs"]
    with pytest.raises(UsageError, match="is built from"):
        workspace.build(second, name="docs")
    assert workspace.site(second).name == "docs-2"
    assert workspace.site("docs").page("a.html").title == "one"


@pytest.mark.parametrize("name", ["../escape", "a/b", ".hidden", "", "x" * 200])
def test_a_name_cannot_leave_the_data_folder(workspace, college_folder, name):
    with pytest.raises(UsageError, match="cannot name a site"):
        workspace.build(college_folder, name=name)


def test_an_empty_folder_says_so(workspace, tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(BuildError, match="holds no file"):
        workspace.build(tmp_path / "empty")


def test_a_file_that_changes_and_keeps_its_time_and_size_is_read_again(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr("sitegraph.sources.folder._CLOCK_GRAIN_NS", 0)
    folder = write(tmp_path / "docs", {"a.html": html("One")})
    before = (folder / "a.html").stat()
    workspace.build(folder)
    write(folder, {"a.html": html("Two")})
    os.utime(folder / "a.html", ns=(before.st_atime_ns, before.st_mtime_ns))
    workspace.build(folder)
    assert workspace.site("docs").page("a.html").title == "Two"


KEY = "-----BEGIN RSA PRIVATE KEY-----\\n" + "MIIE" * 16


def test_each_skip_has_its_reason(workspace, tmp_path):
    expected = {
        "a.py": "read",
        "src/build/b.py": "read",
        ".github/ci.yml": "read",
        "git-credential.txt": "read",
        "secrets.py": "read",
        "package.json": "read",
        "package-lock.json": "noise",
        "app.min.js": "noise",
        "bundled.js": "noise",
        ".env": "secret",
        ".env.local": "secret",
        "id_ed25519": "secret",
        "aws-credentials.json": "secret",
        "innocent.json": "secret",
        "logo.png": "binary",
        "blob": "binary",
        "huge.c": "too_large",
        "huge.md": "read",
    }
    contents = {
        "bundled.js": "a();" * 2000,
        "innocent.json": KEY,
        "blob": "a\0b",
        "secrets.py": "'BEGIN PRIVATE KEY-----'",
    }
    contents |= dict.fromkeys(["huge.c", "huge.md"], ("word " * 200 + "\n\n") * 600)
    pruned = ["node_modules/", "build/", "src/__pycache__/", "env/"]
    files = dict.fromkeys([*expected, *(f"{folder}x.py" for folder in pruned), "env/pyvenv.cfg"], "x = 1") | contents
    summary = workspace.build(write(tmp_path / "repo", files))
    assert outcomes(workspace.site("repo")) == expected | dict.fromkeys(pruned, "pruned")
    assert summary.skipped == {"binary": 2, "noise": 3, "pruned": 4, "secret": 5, "too_large": 1}
    assert "node_modules/" in summary.notes[0]


def test_nested_gitignore_files_with_negation(workspace, tmp_path):
    files = dict.fromkeys(["a.gen", "keep.gen", "out/x.md", "sub/b.gen", "sub/top.md", "top.md", "sub/deep/out"], "x")
    files |= {".gitignore": "\ufeff*.gen\r\n!keep.gen\r\nout/\r\n/top.md\r\nbad\\", "sub/.gitignore": "!b.gen"}
    workspace.build(folder := write(tmp_path / "repo", files))
    site = workspace.site("repo")
    assert {visit.url for visit in site.coverage("read")} == {"keep.gen", "sub/b.gen", "sub/top.md", "sub/deep/out"}
    assert workspace.build(folder, gitignore=False).pages == 7
    assert workspace.build(folder).pages == 7


def test_a_folder_that_is_all_ignored_says_how_to_read_it(workspace, tmp_path):
    with pytest.raises(BuildError, match="--no-gitignore"):
        workspace.build(write(tmp_path / "repo", {".gitignore": "/*", "a.md": "x"}))


def test_keep_lets_in_noise_and_never_a_secret(workspace, tmp_path):
    names = ["vendor/ours/a.go", "vendor/ours/.env", "vendor/theirs/b.go", "de.po", "node_modules/x.po", ".ssh/config"]
    workspace.build(write(tmp_path / "repo", dict.fromkeys(names, "x")), keep=["vendor/ours", "*.po", ".ssh"])
    assert {visit.url for visit in workspace.site("repo").coverage("read")} == {"vendor/ours/a.go", "de.po"}


def test_a_link_is_no_way_to_a_secret_and_stands_for_its_target(workspace, tmp_path):
    folder = write(tmp_path / "repo", {".env": "TOKEN=hunter2", "real.md": "# Real", "a.md": "[it](alias.md)"})
    (folder / "notes.txt").symlink_to(".env")
    (folder / "alias.md").symlink_to("real.md")
    workspace.build(folder)
    site = workspace.site("repo")
    assert site.search("hunter2") == []
    assert [each.url for each in site.neighbors("a.md", types="ref")] == ["real.md"]
    assert "passwords" in workspace.read(folder / "notes.txt")[0].error


def test_a_file_that_gains_a_key_is_retired(workspace, tmp_path):
    workspace.build(folder := write(tmp_path / "repo", dict.fromkeys(["a.yml", "b.yml", "c.yml"], "a: 1")))
    assert workspace.build(write(folder, {"a.yml": KEY})).page_changes["removed"] == 1


def test_a_gitignore_that_cannot_be_read_is_passed_over_with_a_note(workspace, tmp_path):
    summary = workspace.build(write(tmp_path / "docs", {"a.md": "# A", ".gitignore": "x\0y"}))
    assert summary.pages == 1
    assert "Cannot read .gitignore: it is not text. Its patterns do not apply." in summary.notes


def test_a_gitignore_in_a_folder_whose_name_is_not_utf_8(workspace, tmp_path):
    odd = os.fsdecode(b"caf\xe9")
    folder = write(tmp_path / "docs", {"a.md": "# A", f"{odd}/.gitignore": "*.txt", f"{odd}/b.txt": "B"})
    (visit,) = workspace.site(workspace.build(folder).site).coverage("ignored")
    assert visit.detail == "caf%E9/.gitignore ignores it"
