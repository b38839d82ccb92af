from dwch.testing.backends import BackendConformance


class TestPlainCopies(BackendConformance):
    backend = "plain-copies"


def test_a_damaged_copy_is_never_restored(dwch_project):
    project = dwch_project({"a.txt": "first\n", ".harness/config.toml": '[checkpoints]\nbackend = "plain-copies"\n'})
    project.run("checkpoint", "create", "start").expect(0)
    copies = project.root / ".git/dwch/checkpoints/backends/plain-copies/copies"
    (copy,) = (copy for copy in copies.iterdir() if copy.read_bytes() == b"first\n")
    copy.write_bytes(b"rot")
    project.write({"a.txt": "second\n"})
    project.run("checkpoint", "restore", "start", "--yes").expect(2, "damaged")
    assert project.read("a.txt") == "second\n"
