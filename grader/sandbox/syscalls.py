"""seccomp: which system calls student code can make. It closes what Landlock leaves open on any kernel."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios
from functools import cache

_ALLOWED = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2
    dup3 pipe pipe2 sendfile copy_file_range fsync fdatasync ftruncate fadvise64 flock creat stat lstat fstat
    newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd
    chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat symlink symlinkat
    umask brk mmap munmap mremap mprotect madvise msync mincore membarrier get_mempolicy poll ppoll select
    pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2 eventfd eventfd2
    timerfd_create timerfd_settime timerfd_gettime futex futex_waitv set_robust_list set_tid_address rseq
    sched_yield sched_getaffinity sched_getparam sched_getscheduler sched_get_priority_max
    sched_get_priority_min getcpu getpriority arch_prctl rt_sigaction rt_sigprocmask rt_sigreturn
    rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause alarm getitimer setitimer timer_create
    timer_settime timer_gettime timer_delete restart_syscall nanosleep clock_nanosleep clock_gettime
    clock_getres gettimeofday time times getrusage getrlimit setrlimit getpid getppid gettid getpgrp getpgid
    getsid getuid geteuid getgid getegid getresuid getresgid getgroups capget uname sysinfo getrandom execve
    wait4 waitid exit exit_group sendto recvfrom recvmsg shutdown getsockname getpeername getsockopt
""".split()

# Landlock does not govern a file's mode, owner or times, and leaving the session would let a process outlive
# its notebook. Copying a file or starting a program tries these in passing, so they succeed and do nothing.
_IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes utimensat futimesat setsid setpgid
""".split()

_REFUSED = ["socket", "connect", "bind", "ptrace", "process_vm_readv", "process_vm_writev"]
SIGNALS = ["kill", "tkill", "tgkill"]

_NAMESPACES_AND_PARENT = 0x7E020000 | 0x8000  # every CLONE_NEW* flag, and CLONE_PARENT
_INT = 0xFFFFFFFF  # the kernel ignores the top half of an `int` argument
_libc = ctypes.CDLL(None, use_errno=True)


@cache
def number(name: str) -> int:
    import pyseccomp

    return pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, name)


def compile_filter() -> bytes:
    """The filter as BPF. A call that it does not list fails as if the kernel lacked it."""
    import pyseccomp as sc

    rules = sc.SyscallFilter(sc.ERRNO(errno.ENOSYS))

    def add(action: int, name: str, *conditions: tuple[int, int, int]) -> None:
        if number(name) >= 0:  # each architecture lacks some
            rules.add_rule(
                action, name, *(sc.Arg(at, sc.MASKED_EQ, mask, value) for at, mask, value in conditions)
            )

    for action, names in [
        (sc.ALLOW, _ALLOWED),
        (sc.ERRNO(0), _IGNORED),
        (sc.ERRNO(errno.EACCES), _REFUSED),
        (
            sc.ERRNO(errno.ENOTSUP),
            ["listxattr", "llistxattr", "flistxattr", "getxattr", "lgetxattr", "fallocate"],
        ),
        (sc.NOTIFY, ["fork", "vfork", *SIGNALS]),
    ]:
        for name in names:
            add(action, name)
    add(sc.NOTIFY, "clone", (0, _NAMESPACES_AND_PARENT, 0))  # glibc uses it when clone3 is missing
    for name, flags in [("open", 1), ("openat", 2)]:  # before Linux 6.2, O_TRUNC empties a read-only file
        add(sc.ALLOW, name, (flags, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add(sc.ALLOW, name, (flags, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    for command in [*range(fcntl.F_DUPFD, fcntl.F_SETLKW + 1), fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETPIPE_SZ]:
        add(sc.ALLOW, "fcntl", (1, _INT, command))  # not F_SETOWN, which aims signals at another process
    for name in ["TCGETS", "TIOCGWINSZ", "FIONREAD", "FIONBIO", "FIOCLEX", "FIONCLEX"]:
        add(sc.ALLOW, "ioctl", (1, _INT, getattr(termios, name)))
    for name in ["prlimit64", "sched_setaffinity"]:
        add(sc.ALLOW, name, (0, _INT, 0))  # on itself only
    for option in (15, 16):  # PR_SET_NAME, PR_GET_NAME
        add(sc.ALLOW, "prctl", (0, _INT, option))
    add(sc.ALLOW, "socketpair", (0, _INT, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    add(sc.ALLOW, "sendmsg", (2, _INT, socket.MSG_DONTROUTE))  # how the child hands over its listener
    number("seccomp")
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def prctl(option: int, value: int) -> None:
    _checked(_libc.prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))))


def drop_capabilities() -> None:
    """Under no_new_privs, which Landlock sets, not even root gets them back by running a program."""
    version_3 = 0x20080522
    _checked(_libc.capset(struct.pack("Ii", version_3, 0), bytes(24)))


def load_filter(program: bytes) -> int:
    """Enforce the filter, and return the descriptor on which its questions arrive."""
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    set_mode_filter, new_listener = 1, 8
    return _checked(
        _libc.syscall(*map(ctypes.c_long, (number("seccomp"), set_mode_filter, new_listener)), header)
    )


_QUESTION = struct.Struct("QIIiIQ6Q")  # struct seccomp_notif
_RECEIVE, _SEND, _CONTINUE = 0xC0502100, 0xC0182101, 1


def next_question(listener: int) -> tuple[int, bool, int]:
    """A ticket, whether the call sends a signal (if not, it starts a process), and the signal's target.

    Only registers are read. They cannot change between the question and the call, as memory could.
    """
    buffer = bytearray(_QUESTION.size)
    fcntl.ioctl(listener, _RECEIVE, buffer)
    ticket, _, _, call, _, _, first, *_ = _QUESTION.unpack(buffer)
    return ticket, call in map(number, SIGNALS), ctypes.c_int(first).value


def reply(listener: int, ticket: int, allow: bool) -> None:
    fcntl.ioctl(
        listener, _SEND, struct.pack("QqiI", ticket, 0, 0 if allow else -errno.EPERM, _CONTINUE * allow)
    )
