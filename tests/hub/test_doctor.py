import subprocess
import tempfile
from pathlib import Path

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
