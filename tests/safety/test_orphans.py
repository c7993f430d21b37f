import subprocess
import sys

WINDOW = """
import os, sys
from pathlib import Path
from PySide6.QtCore import QCoreApplication
from textclf.gui.backend.lanes import WORTH_A_PROCESS, FarLane

def fail(error):
    os._exit(2)

application = QCoreApplication([])
lane = FarLane("lane", Path(sys.argv[1]), application)
lane.size = WORTH_A_PROCESS
lane.ask(lambda _: os.getpid(), lambda pid: os._exit(pid == os.getpid()), fail)
application.exec()
"""


def test_a_lanes_process_does_not_outlive_a_window_that_dies(workspace):
    # The processes inherit the pipes, so the output ends only when the last of them has.
    command = [sys.executable, "-c", WINDOW, workspace.folder]
    assert subprocess.run(command, capture_output=True, timeout=120, check=False).returncode == 0
