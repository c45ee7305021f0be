import os
import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from grader.hub.access import READ, Account
from tests.hub.simulated import Watched


def test_doctor_finds_faults_and_its_commands_mend_them(built_course):
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # pytest's own folders are closed to others
        Path(scratch).chmod(0o755)
        course = built_course.copy_to(Path(scratch, "course"))
        exchange = Watched(course.root).exchange
        course.root.chmod(0o711)
        exchange.inbound.chmod(0o777)
        exchange.feedback.chmod(0o755)
        exchange.folder.parent.chmod(0o777)
        said = course.grader("doctor", status=1)
        assert "ok     Student code is confined." in said
        for fault in (
            "judged.ipynb can be read",
            "inbound can be listed",
            "feedback can be listed",
            "moved away",
        ):
            assert fault in said
        for line in said.splitlines():
            if "To mend it: chmod" in line and scratch in line:
                subprocess.run(line.partition(": ")[2].split(), check=True)
        exchange.folder.parent.chmod(0o1777)
        course.configure("c.Grader.unconfined = True")
        said = course.grader("doctor", status=1)
        assert scratch not in said and "remove c.Grader.unconfined" in said


def test_groups_and_access_lists_grant_rights(tmp_path):
    file = tmp_path / "key.py"
    file.touch()
    file.chmod(0o640)
    member, stranger = Account("ada", 5001, frozenset([file.stat().st_gid])), Account("ben", 5002)
    assert (member.rights(file), stranger.rights(file)) == (READ, 0)
    entries = [(1, 6, 0), (2, 6, 5002), (4, 0, 0), (16, 4, 0), (32, 0, 0)]  # setfacl -m u:5002:rw,g::-,m::r
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)
    try:
        os.setxattr(file, "system.posix_acl_access", listed)
    except OSError:
        pytest.skip("this file system has no access lists")
    assert (member.rights(file), stranger.rights(file)) == (0, READ)
