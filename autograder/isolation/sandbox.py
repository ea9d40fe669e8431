"""Confines this process for good: its user, its files, its system calls and its resources."""

import ctypes
import errno
import os
import resource
import signal
import struct
import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import pyseccomp as seccomp

from autograder.isolation.channel import NOBODY, Confine
from autograder.isolation.launch import KIT

MEGABYTE = 2**20
PRIVATE_PACKAGES = ("solution", "parts", "autograder", "taxikit")
SYSTEM_PATHS = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/share/fonts",
    "/usr/share/zoneinfo",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/dev/urandom",
)

# Whatever is not listed fails: sockets, fork, exec, ptrace, links, signals to others and the rest.
ALLOWED_CALLS = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    stat fstat lstat newfstatat statx fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask ftruncate
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 flock
    brk mmap munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity gettid getpid getppid exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 getrandom uname sysinfo getrlimit
    getuid geteuid getgid getegid getgroups
""".split()  # noqa: SIM905
# These succeed and do nothing. Saving or copying a file calls them, but Landlock does not guard
# a file's mode or times, and a wait for the disk would be charged to nobody.
IGNORED_CALLS = ("chmod", "fchmod", "fchmodat", "utimensat", "fsync", "fdatasync")
# Libraries do without these when they are told that there is no such thing.
MISSING_CALLS = {
    "clone3": errno.ENOSYS,  # it hides its flags from the filter
    "copy_file_range": errno.ENOSYS,
    **dict.fromkeys(("listxattr", "llistxattr", "flistxattr"), errno.ENOTSUP),
}
CLONE_FILES, CLONE_VFORK, CLONE_THREAD = 0x400, 0x4000, 0x10000
SAFE_FCNTLS = (0, 1, 2, 3, 6, 7, 1030)  # duplicating, flags and locks; not those that send signals
SAFE_IOCTLS = (0x5450, 0x5451)  # close-on-exec off and on
PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_KEEPCAPS, PR_SET_NO_NEW_PRIVS = 1, 4, 8, 38
CAP_DAC_OVERRIDE, CAP_DAC_READ_SEARCH = 1 << 1, 1 << 2

# Landlock's three system calls, and its rights, from <linux/landlock.h>.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1 << 1, 1 << 2, 1 << 3, 1 << 14

_libc = ctypes.CDLL(None, use_errno=True)


def landlock_version() -> int:
    """Zero where the kernel has no Landlock."""
    return max(int(_libc.syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1)), 0)


def confine(order: Confine, libraries: list[Path]) -> None:
    home = Path(os.fsdecode(order.home))
    root = os.geteuid() == 0
    landlocked = landlock_version() > 0
    if not (landlocked or (root and order.containment == "gradescope")):
        raise RuntimeError("student code cannot be contained: this kernel has no Landlock")

    private = [Path(os.fsdecode(path)) for path in order.private]
    rules = _file_rules(home, libraries, private) if landlocked else None
    calls = _call_filter()
    _limit_resources(order.memory_mb)
    if root:
        _drop_root(home, needed=[home, *libraries] if landlocked else [])
    _check(_libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
    if os.getppid() != os.getsid(0):  # our parent, the template, leads the session
        raise RuntimeError("the grader has gone")
    if rules is not None:
        _check(_libc.prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        _check(_libc.syscall(RESTRICT_SELF, rules, 0))
        os.close(rules)
    calls.load()
    _verify()


def _limit_resources(memory_mb: int) -> None:
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, limit in {
        resource.RLIMIT_AS: in_use + memory_mb * MEGABYTE,
        resource.RLIMIT_FSIZE: 100 * MEGABYTE,
        resource.RLIMIT_NOFILE: 128,
        resource.RLIMIT_NPROC: 4096,  # threads, counted across all of the user's processes
        resource.RLIMIT_CORE: 0,
    }.items():
        with suppress(ValueError):  # the limit is already lower
            resource.setrlimit(kind, (limit, limit))


def _drop_root(home: Path, needed: list[Path]) -> None:
    """Keep the right to read only if a needed folder, such as one in root's home, is out of reach.

    Landlock still limits every read.
    """
    for path in (home, *home.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    _check(_libc.prctl(PR_SET_KEEPCAPS, 1, 0, 0, 0))
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    if all(os.access(path, os.R_OK | os.X_OK) for path in needed):
        _check(_keep_only(0))
    elif _keep_only(CAP_DAC_READ_SEARCH) < 0:
        _check(_keep_only(CAP_DAC_OVERRIDE))  # Docker's root has only this wider one
    _check(_libc.prctl(PR_SET_DUMPABLE, 1, 0, 0, 0))  # so that the grader can list our open files


def _keep_only(capabilities: int) -> int:
    header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this process
    return int(_libc.capset(header, (ctypes.c_uint32 * 6)(capabilities, capabilities)))


def _file_rules(home: Path, libraries: list[Path], private: list[Path]) -> int:
    """A Landlock ruleset: read the libraries, use the home folder, and nothing else."""
    every_right = (1 << 12 + min(landlock_version(), 3)) - 1  # versions 2 and 3 each added one
    handled = struct.pack("=Q", every_right)
    rules = _check(_libc.syscall(CREATE_RULESET, handled, ctypes.c_size_t(len(handled)), 0))

    def allow(path: Path, rights: int) -> None:
        fd = os.open(path, os.O_PATH)
        _check(_libc.syscall(ADD_RULE, rules, 1, struct.pack("=Qi", rights & every_right, fd), 0))
        os.close(fd)

    system = map(Path, (*SYSTEM_PATHS, f"{sys.base_prefix}/lib"))
    roots = {path.resolve() for path in (*system, *libraries)}
    # The kit may be installed among the libraries, of this Python or of another.
    sites = [site for root in roots for site in root.glob("python*/*-packages")]
    kits = [place / name for place in (KIT, *libraries, *sites) for name in PRIVATE_PACKAGES]
    secrets = {path.resolve() for path in (KIT, *kits, *private) if os.path.exists(path)} - roots
    above_secrets = {folder for secret in secrets for folder in secret.parents}

    def allow_reading(path: Path) -> None:
        if path in above_secrets:
            # Landlock can only grant, so grant everything that stands beside the secret.
            allow(path, READ_DIR)
            for child in set(path.iterdir()) - secrets:
                if not child.is_symlink():
                    allow_reading(child)
        elif path.exists():
            allow(path, READ_FILE | READ_DIR if path.is_dir() else READ_FILE)

    for root in roots:
        allow_reading(root)
    allow(Path(os.devnull), READ_FILE | WRITE_FILE | TRUNCATE)
    allow(home, every_right)
    return rules


def _call_filter() -> seccomp.SyscallFilter:
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED_CALLS:
        calls.add_rule(seccomp.ALLOW, name)
    for name in IGNORED_CALLS:
        calls.add_rule(seccomp.ERRNO(0), name)
    for name, number in MISSING_CALLS.items():
        calls.add_rule(seccomp.ERRNO(number), name)
    # Before Linux 6.2, Landlock lets O_TRUNC empty any file that is not opened for writing.
    for name, flags in (("open", 1), ("openat", 2)):
        for mode in (os.O_RDONLY, os.O_WRONLY, os.O_RDWR):
            mask = os.O_ACCMODE | (os.O_TRUNC if mode == os.O_RDONLY else 0)
            calls.add_rule(seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, mode))
    # Ordinary threads only.
    thread = CLONE_THREAD | CLONE_FILES
    ordinary = seccomp.Arg(0, seccomp.MASKED_EQ, thread | CLONE_VFORK, thread)
    calls.add_rule(seccomp.ALLOW, "clone", ordinary)
    # It may signal itself, but not so that it seems to be killed or paused from outside.
    itself = seccomp.Arg(0, seccomp.EQ, os.getpid())
    for name, position in (("kill", 1), ("tgkill", 2)):
        for number in set(range(signal.SIGSTOP)) - {signal.SIGKILL}:
            calls.add_rule(seccomp.ALLOW, name, itself, seccomp.Arg(position, seccomp.EQ, number))
    calls.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(2, seccomp.EQ, 0))  # reading only
    for name, commands in (("fcntl", SAFE_FCNTLS), ("ioctl", SAFE_IOCTLS)):
        for command in commands:
            calls.add_rule(seccomp.ALLOW, name, seccomp.Arg(1, seccomp.EQ, command))
    return calls


def _verify() -> None:
    """Fail now, as the grader's fault, rather than later as the student's or with a leak."""
    for module in (os, np):
        Path(str(module.__file__)).read_bytes()
    try:
        (KIT / "autograder" / "__main__.py").read_bytes()
    except PermissionError:
        return
    raise RuntimeError("the worker can read the grader's private files")


def _check(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result
