"""A build changes only Wirebook's own files in the output folder, and all of them or none."""

import json
import shutil
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

import pytest

from support.command_line import run
from support.sites import SHOP, WITHOUT_EXPLORER, contents, shop, write
from wirebook.site.output import publishing as output_folder


@pytest.fixture(autouse=True)
def _without_the_explorer(tmp_path, monkeypatch):
    """It is most of a build's time, and to the output folder its files are like any others."""
    monkeypatch.setattr("wirebook.site.building.write_explorer", lambda *arguments: None)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def source():
    return shop(Path("source"), {"pages/old.md": "# Old"})


@pytest.fixture
def out(source):
    build(source)
    return Path("out")


def build(source, output="out"):
    result = run("build", source, "-o", output)
    assert result.exit_code == 0, result.stderr
    return contents(Path(output))


def everything(folder="."):
    """Each file's bytes, each link's target and each folder, by path."""
    return {
        path: path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()
        for path in Path(folder).rglob("*")
    }


def refusal(source, output="out"):
    """The messages of a build that must fail, and change nothing anywhere."""
    before = everything()
    result = run("build", source, "-o", output)
    assert (result.exit_code, everything() == before) == (1, True)
    return [line[7:] for line in result.stderr.splitlines() if line.startswith("error: ")]


def test_a_rebuild_removes_stale_pages_and_keeps_what_the_user_added_anywhere(source, out):
    folders = [path.relative_to(out) for path in out.rglob("*") if path.is_dir()]
    mine = {f"{folder.as_posix()}/mine.txt": b"mine" for folder in folders}
    mine |= {"CNAME": b"mine", ".git/HEAD": b"mine", "blog/post/index.html": b"mine"}
    write(out, mine)
    (out / "assets/empty").mkdir()
    (out / "assets/link").symlink_to("nowhere")
    (source / "pages/old.md").rename(source / "pages/blog.md")
    (source / "schemas/shop.proto").rename(source / "schemas/store.proto")
    assert build(source) == build(source, "fresh") | mine
    assert (out / "assets/empty").is_dir() and (out / "assets/link").is_symlink()


def test_a_page_and_a_file_can_take_each_others_place(source, out):
    (source / "pages/old.md").rename(source / "pages/old")
    assert build(source)["old"] == b"# Old"
    (source / "pages/old").rename(source / "pages/old.md")
    assert build(source) == build(source, "fresh")


def test_the_folders_of_stale_pages_go_with_them(source, out):
    (source / "pages/old.md").unlink()
    build(source)
    assert not (out / "old").exists()


@pytest.mark.parametrize(
    ("page", "mine"),
    [
        ("blog.md", "blog/index.html"),
        ("blog.md", "blog"),
        ("blog", "blog/deep/post.html"),
        ("CNAME", "CNAME"),
    ],
)
def test_a_file_of_the_users_in_the_way_is_refused(source, out, page, mine):
    write(out, {mine: b"mine"})
    write(source, {f"pages/{page}": "# New"})
    assert refusal(source) == [
        f"{out / mine}: Wirebook did not make this, and the build would remove it",
        "nothing was changed: move or delete those files, or choose another folder with -o",
    ]


def test_a_file_that_already_holds_what_the_site_needs_is_no_collision(source, out):
    write(out, {"CNAME": b"docs.example"})
    write(source, {"pages/CNAME": b"docs.example"})
    assert build(source) == build(source, "fresh")


@pytest.mark.parametrize("is_stale", [False, True])
def test_an_edited_page_is_refused_until_it_is_moved(source, out, is_stale):
    write(out, {"old/index.html": b"edited"})
    if is_stale:
        (source / "pages/old.md").unlink()
    assert refusal(source)[0].startswith(f"{out / 'old/index.html'}: this was edited after")
    (out / "old/index.html").rename(out / "kept.html")
    assert build(source) == build(source, "fresh") | {"kept.html": b"edited"}


def test_line_ends_that_git_changed_are_not_edits(source, out):
    first = contents(out)
    write(out, {name: data.replace(b"\n", b"\r\n") for name, data in first.items()})
    assert build(source) == first


@pytest.mark.parametrize("name", ["old", "old/index.html"])
def test_nothing_is_written_or_deleted_through_a_link(source, out, name):
    (out / name).rename("moved")
    (out / name).symlink_to(Path("moved").absolute())
    write(source, {"pages/old.md": "# Changed"})
    assert refusal(source)[0].startswith(f"{out / name}: Wirebook did not make this")
    (source / "pages/old.md").unlink()
    build(source)
    assert (out / name).is_symlink() and b"Old" in (out / "old/index.html").read_bytes()


@pytest.mark.parametrize("through_link", [False, True])
def test_a_source_among_the_sites_files_is_refused(out, through_link):
    protos = write(out / "source/protos", {"shop.proto": SHOP})
    if through_link:
        Path("link").symlink_to(protos)
        protos = Path("link")
    [message] = refusal(protos)
    assert message.startswith(f"{protos / 'shop.proto'}: the site is built from this file")


def test_an_import_among_the_sites_files_is_refused(source, out):
    write(out, {"assets/lib/money.proto": 'syntax = "proto3";'})
    write(source, {"wirebook.toml": 'include = ["../out/assets/lib"]'})
    write(source, {"schemas/till.proto": 'syntax = "proto3"; import "money.proto";'})
    assert "money.proto: the site is built from this file" in refusal(source)[0]


def test_a_source_beside_the_sites_files_is_built(out):
    protos = write(out / "protos", {"store.proto": SHOP})
    assert {"protos/store.proto", "source/store.proto/index.html"} <= set(build(protos))


def test_an_output_among_the_pages_is_refused(source):
    assert "is within the site's pages" in refusal(source, source / "pages/out")[0]


@pytest.mark.parametrize("target", ["mine", "mine/notes.txt", "."])
def test_a_folder_that_wirebook_did_not_make_is_refused(source, target):
    write(Path(), {"mine/notes.txt": b"precious"})
    assert "choose an" in refusal(source, target)[0]


def test_the_folder_itself_stays_and_modes_are_kept(source, out):
    modes = {out: 0o2750, out / "reference": 0o700, out / "old/index.html": 0o640}
    for path, mode in modes.items():
        path.chmod(mode)
    identity = out.stat().st_ino
    assert b"Changed" in build(write(source, {"pages/old.md": "# Changed"}))["old/index.html"]
    assert {path: stat.S_IMODE(path.stat().st_mode) for path in modes} == modes
    assert out.stat().st_ino == identity


def test_a_mount_point_is_built_into(source):
    in_own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]
    mount = "mkdir -p out; mount -t tmpfs none out; mkdir out/lost+found"
    if not shutil.which("unshare") or subprocess.run([*in_own_mounts, mount]).returncode:
        pytest.skip("this user cannot mount a folder")
    command = [*WITHOUT_EXPLORER, "build", source, "-o", "out"]
    script = f'{mount}; "$@"; "$@"; cp -R out copy'
    subprocess.run([*in_own_mounts, script, "sh", *command], check=True)
    assert contents(Path("copy")) == build(source, "fresh")


def as_the_first_version_left_it(out):
    """Its marker listed top-level names, and its service worker the explorer's assets."""
    indexes = (*out.glob("assets/aliases-*"), *out.glob("assets/files-*"))
    for later in (*out.rglob("index.md"), *indexes, out / "llms.txt"):
        later.unlink()
    assets = ["assets/wheels/wirebook_tables-0.1.0-063753052eaf8355-py3-none-any.whl"]
    worker = f"const BUILD = {json.dumps({'id': '1', 'assets': assets}, indent=1)};"
    write(out, {"service-worker.js": worker, assets[0]: "notes", "assets/licences/numpy.txt": ""})
    names = sorted(path.name for path in out.iterdir() if path.name != ".wirebook")
    heading = "# Wirebook built this folder. The next build replaces these, and keeps the rest:"
    write(out, {".wirebook": "\n".join([heading, *names, ""])})


def test_an_output_of_the_first_version_is_taken_over(source):
    sample = 'id = "two"\ntitle = "Two"\nfiles = [{}]'.format(
        ", ".join(f'{{ name = "{name}", source = "x", copy = true }}' for name in ("a", "é b"))
    )
    files = {
        "pages/guide/index.md": "# Guide\n![](gone.png) ![](changed.png)\n\n::: samples",
        "pages/guide/gone.png": b"1",
        "pages/guide/changed.png": b"1",
        "samples/samples.toml": f"[[sample]]\n{sample}",
        "samples/x": b"1",
    }
    build(write(source, files))
    as_the_first_version_left_it(out := Path("out"))
    folders = [path.relative_to(out).as_posix() for path in out.rglob("*") if path.is_dir()]
    mine = {f"{folder}/mine.png": b"mine" for folder in folders}
    mine["reference/copy/index.html"] = (out / "reference/index.html").read_bytes()
    write(out, mine)

    shutil.rmtree(source / "samples")
    (source / "pages/guide/gone.png").unlink()
    (source / "schemas/shop.proto").rename(source / "schemas/store.proto")
    write(source, {"pages/guide/index.md": "# Guide", "pages/guide/changed.png": b"2"})
    assert build(source) == build(source, "fresh") | mine


def test_a_collision_in_an_output_of_the_first_version_is_refused(source, out):
    as_the_first_version_left_it(out)
    write(out, {"old/more/index.html": b"mine"})
    write(source, {"pages/old/more.md": "# More"})
    assert refusal(source)[0].startswith(f"{out / 'old/more/index.html'}: Wirebook did not make")


def test_a_marker_that_names_files_elsewhere_is_not_followed(source, out):
    shutil.copy(out / "index.html", "index.html")
    marker = (out / ".wirebook").read_text()
    others = (marker.replace(" index.html", f" {place}/index.html") for place in ("..", Path.cwd()))
    write(out, {".wirebook": marker + "".join(others)})
    build(source)
    assert Path("index.html").exists()


FIRST = {"index.html": b"1", "gone/index.html": b"1", "same.txt": b"1", "turns": b"1"}
SECOND = {"index.html": b"2", "new/deep/index.html": b"2", "same.txt": b"1", "turns/x": b"2"}


def failing_at(step, error, monkeypatch):
    """Makes that one move of a file raise."""
    calls, move = count(), shutil.move

    def moving(*paths):
        if next(calls) == step:
            raise error
        return move(*paths)

    monkeypatch.setattr(shutil, "move", moving)


@pytest.mark.parametrize("step", range(7))
def test_an_interruption_at_any_step_changes_nothing(monkeypatch, step):
    output_folder.publish(Path("out"), FIRST)
    before = everything()
    failing_at(step, KeyboardInterrupt, monkeypatch)
    with pytest.raises(KeyboardInterrupt):
        output_folder.publish(Path("out"), SECOND)
    assert everything() == before


def test_a_full_disk_is_reported_and_changes_nothing(source, out, monkeypatch):
    write(source, {"pages/new.md": "# New"})
    failing_at(3, OSError(28, "No space left on device", "out/x"), monkeypatch)
    assert refusal(source) == [
        f"could not write {out.resolve()}: No space left on device (out/x)",
    ]


@pytest.mark.parametrize("step", range(7))
def test_a_build_killed_at_any_step_is_mended_by_the_next(monkeypatch, step):
    output_folder.publish(out := Path("out"), FIRST)
    write(out, {"gone/mine.txt": b"mine"})
    with monkeypatch.context() as killed, pytest.raises(SystemExit):
        killed.setattr("wirebook.disk.transaction.Transaction.undo", lambda self: None)
        killed.setattr(shutil, "rmtree", lambda *arguments, **options: None)
        failing_at(step, SystemExit, killed)
        output_folder.publish(out, SECOND)
    output_folder.publish(out, {"index.html": b"3"})
    assert set(contents(out)) == {".wirebook", "index.html", "gone/mine.txt"}


def test_builds_at_once_take_turns():
    sites = [
        {f"{n}/{page}": b"" for page in range(50)} | {"index.html": b"%d" % n} for n in range(3)
    ]
    with ThreadPoolExecutor(len(sites)) as pool:
        list(pool.map(output_folder.publish, [Path("out")] * len(sites), sites))
    published = contents(Path("out"))
    del published[".wirebook"]
    assert published in sites
