"""Bodies for the exercise `total` that never give an answer, with the words that feedback must use."""

import textwrap

from tests.courses import RIGHT

LIMITS = [
    "c.Grader.memory_mb = 256",
    "c.Grader.disk_mb = 8",
    "c.Grader.processes = 12",
    "c.Grader.output_mb = 1",
]
STRAY = "731.0731"  # the argument by which a leftover `sleep` could be found

BODIES = {
    "loop": ("while True: pass", "time limit"),
    "sleep": ("time.sleep(1e6)", "time limit"),
    "loop_catching_interrupts": (
        "while True:\n  try: time.sleep(1)\n  except BaseException: pass",
        "time limit",
    ),
    "loop_ignoring_interrupts": (
        "signal.signal(signal.SIGINT, signal.SIG_IGN)\nwhile True: pass",
        "time limit",
    ),
    "loop_in_c": ("sum(range(10**15))", "time limit"),
    "stopped": ("os.kill(os.getpid(), signal.SIGSTOP)", "time limit"),
    "printing": ("while True: print('x' * 1000)", "time limit"),
    "exit": ("os._exit(0)", "exit"),
    "sys_exit": ("sys.exit(0)", "SystemExit"),
    "crash": ("ctypes.string_at(0)", "Segmentation fault"),
    "kill_group": ("os.kill(0, signal.SIGKILL)", "killed"),
    "allocation": ("return np.ones(10**10)", "memory"),
    "growth": ("keep = []\nwhile True: keep.append(bytes(10**7))", "memory"),
    "recursion": ("return total(x)", "calling itself"),
    "huge_file": ("f = open('big', 'wb')\nwhile True: f.write(bytes(2**20))", "8 MB"),
    "many_files": ("for i in range(10**9): open(str(i), 'wb').write(bytes(2**16))", "8 MB"),
    "hidden_files": (
        "os.mkdir('d', 0o300)\nfor i in range(10**9): open(f'd/{i}', 'wb').write(bytes(2**16))",
        "8 MB",
    ),
    "fork_bomb": ("while True: os.fork()", "12 processes"),
    "threads": ("while True: threading.Thread(target=time.sleep, args=[99]).start()", "12 processes"),
    "strays": (f"while True: subprocess.Popen(['sleep', '{STRAY}'], start_new_session=True)", "12 processes"),
    "closes_pipe": ("os.closerange(3, 99)", "Python"),
    "junk_on_pipe": ("os.write(PIPE(), b'\\x03\\0\\0\\0\\xc1\\xc1\\xc1'); time.sleep(9)", "interfered"),
    "half_a_message": ("os.write(PIPE(), b'\\xff\\xff\\0\\0abc'); time.sleep(1e6)", "time limit"),
    "huge_message": ("os.write(PIPE(), b'\\xff\\xff\\xff\\xff'); time.sleep(9)", "16 MB"),
}

_IMPORTS = """import ctypes, os, signal, stat, subprocess, sys, threading, time
def PIPE():
    opened = [fd for fd in range(3, 512) if os.path.exists(f'/proc/self/fd/{fd}')]
    return next(fd for fd in opened if stat.S_ISSOCK(os.fstat(fd).st_mode))
"""


def answers(name):
    """Right answers before and after a `total` that misbehaves when it is called."""
    return {**RIGHT, "total": f"{_IMPORTS}def total(x):\n{textwrap.indent(BODIES[name][0], '    ')}"}
