import pytest

from .harness import BLOCK, MIB, error_of


@pytest.mark.parametrize(
    ("path", "error"),
    [
        ("inner/../file", None),
        ("./inner//.", None),
        ("down/../file", None),
        ("..", "EPERM"),
        ("../secret", "EPERM"),
        ("inner/../../box/file", "EPERM"),
        ("/secret", "EPERM"),
        ("up/", "EPERM"),
        ("up/secret", "EPERM"),
        ("loop/", "ELOOP"),
        ("file/", "ENOTDIR"),
        ("file/.", "ENOTDIR"),
        ("absent/../file", "ENOENT"),
        ("x" * 256, "ENAMETOOLONG"),
        ("./" * 2048 + "file", "ENAMETOOLONG"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_path_stays_below_its_directory(volume, path, error):
    volume.create("secret")
    volume.mkdir("box")
    volume.mkdir("box/inner")
    volume.create("box/file")
    for target, name in (("..", "up"), ("inner", "down"), ("loop", "loop")):
        volume.symlink(target, f"box/{name}")
    assert error_of(volume.stat, f"#{volume.stat('box').inode}:{path}") == error


def test_an_open_file_outlives_its_name_and_is_freed_when_closed(volume):
    empty = volume.used()
    volume.put("f", b"kept" * BLOCK)
    inode = volume.stat("f").inode
    volume.hold(inode)
    volume.unlink("f")
    volume.put("other", b"x")

    assert volume.read(f"#{inode}") == b"kept" * BLOCK
    assert volume.stat(f"#{inode}").links == 0
    volume.release(inode)
    volume.unlink("other")
    assert volume.used() == empty


def test_nothing_can_be_made_in_a_removed_directory(volume):
    volume.mkdir("d")
    volume.mkdir("e")
    inode = volume.stat("d").inode
    volume.hold(inode)
    volume.rmdir("d")
    assert error_of(volume.create, f"#{inode}:f") == "ENOENT"
    assert error_of(volume.rename, "e", f"#{inode}:e") == "ENOENT"
    assert volume.entries(f"#{inode}") == []


def test_a_mount_frees_tmp_and_the_files_that_were_open_with_no_name(volume):
    volume.put("tmp/linked", b"linked")
    volume.link("tmp/linked", "kept")
    empty = volume.used() - BLOCK
    volume.put("f", bytes(MIB))
    volume.hold(volume.stat("f").inode)
    volume.unlink("f")
    for depth in range(1, 100):
        volume.mkdir("tmp" + "/d" * depth)
        volume.put("tmp" + "/d" * depth + "/f", b"x")
    volume.sync()

    volume.mount()
    assert volume.names("tmp") == []
    assert volume.tree() == {"kept": (b"linked", 1)}
    assert volume.used() == empty
    assert error_of(volume.rmdir, "tmp") == error_of(volume.rename, "tmp", "x") == "EBUSY"


def test_a_large_directory_costs_a_few_blocks_a_call_and_lists_once_while_it_changes(volume):
    empty = volume.used()
    names = sorted(f"{number:060}" for number in range(10000))
    volume.mkdir("d")
    for name in names:
        volume.create(f"d/{name}")
    volume.sync()
    assert volume.meters().blocks_written < 3 * len(names)

    before = volume.mount().meters()
    volume.stat(f"d/{names[777]}")
    assert volume.meters().blocks_read - before.blocks_read <= 8

    listed, position = [], 2
    while entries := volume.entries("d", position, 50):
        position = entries[-1][0]
        assert position < 1 << 31
        for _, _, name in entries:
            listed.append(name)
            volume.unlink(f"d/{name}")
    assert sorted(listed) == names
    volume.rmdir("d")
    assert volume.used() == empty


def test_times_follow_changes(volume):
    volume.put("f", b"x")
    written, folder = volume.stat("f"), volume.stat(".")
    volume.link("f", "g")
    assert volume.stat("f").modified == written.modified
    assert volume.stat("f").changed > written.changed
    assert volume.stat(".").modified > folder.modified
    volume.write("g", b"y")
    assert volume.stat("f").modified > written.modified
