"""Confines this process for good: its user, its files, its system calls and its resources."""

import ctypes
import errno
import os
import resource
import signal
import site
import sys
from contextlib import suppress
from pathlib import Path

import landlock
import numpy as np
import pyseccomp as seccomp
from landlock import FSAccess

from autograder.isolation.channel import Confine
from autograder.isolation.launch import KIT

NOBODY = 65534
MEGABYTE = 2**20
PRIVATE_PACKAGES = ("solution", "autograder", "taxikit")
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
    open openat stat fstat lstat newfstatat statx fstatfs access faccessat faccessat2
    readlink readlinkat getdents getdents64 getcwd chdir fchdir umask fsync fdatasync ftruncate
    mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 flock
    brk mmap munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity gettid getpid getppid exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall alarm setitimer pause
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time times getrusage
    poll ppoll select pselect6 getrandom uname sysinfo getrlimit
    getuid geteuid getgid getegid getgroups
""".split()  # noqa: SIM905
# Landlock does not guard these, and copying a file calls them, so they succeed and do nothing.
IGNORED_CALLS = ("chmod", "fchmod", "fchmodat", "utimensat")
CLONE_THREAD = 0x10000
SAFE_FCNTLS = (0, 1, 2, 3, 6, 7, 1030)  # duplicating, flags and locks; not those that send signals
SAFE_IOCTLS = (0x5450, 0x5451)  # close-on-exec off and on
PR_SET_PDEATHSIG, PR_SET_KEEPCAPS = 1, 8
CAP_DAC_READ_SEARCH = 1 << 2

_libc = ctypes.CDLL(None, use_errno=True)


def has_landlock() -> bool:
    try:
        return bool(landlock.landlock_abi_version() >= 1)
    except (landlock.LandlockError, OSError):
        return False


def confine(order: Confine, libraries: list[Path]) -> None:
    home = Path(order.home)
    root = os.geteuid() == 0
    landlocked = has_landlock()
    if not (landlocked or (root and order.containment == "gradescope")):
        raise RuntimeError("student code cannot be contained: this kernel has no Landlock")

    rules = _file_rules(home, libraries) if landlocked else None
    calls = _call_filter()
    _limit_resources(order.memory_mb)
    if root:
        # An interpreter in root's home is out of nobody's reach. Landlock still limits every read.
        _drop_root(home, keep_reading=landlocked and not all(map(_public, [home, *libraries])))
    _check(_libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL, 0, 0, 0))
    if os.getppid() != order.parent:
        raise RuntimeError("the grader has gone")
    if rules:
        rules.apply()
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


def _public(path: Path) -> bool:
    return all(folder.stat().st_mode & 0o001 for folder in path.parents)


def _drop_root(home: Path, keep_reading: bool) -> None:
    for path in (home, *home.rglob("*")):
        os.chown(path, NOBODY, NOBODY)
    _check(_libc.prctl(PR_SET_KEEPCAPS, int(keep_reading), 0, 0, 0))
    os.setgroups([])
    os.setgid(NOBODY)
    os.setuid(NOBODY)
    if keep_reading:
        header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this process
        sets = (ctypes.c_uint32 * 6)(CAP_DAC_READ_SEARCH, CAP_DAC_READ_SEARCH)
        _check(_libc.capset(header, sets))


def _file_rules(home: Path, libraries: list[Path]) -> landlock.Ruleset:
    rules = landlock.Ruleset()
    # An installed kit stands among the libraries.
    places = [KIT, *libraries, *map(Path, site.getsitepackages([sys.base_prefix]))]
    private = [(place / name).resolve() for place in places for name in PRIVATE_PACKAGES]
    private = [secret for secret in private if secret.exists()]

    def allow_reading(path: Path) -> None:
        if path in private or not path.exists():
            return
        if not path.is_dir():
            rules.allow(path, rules=FSAccess.READ_FILE)
        elif any(path in secret.parents for secret in private):
            # Landlock can only grant, so grant everything that stands beside the secret.
            rules.allow(path, rules=FSAccess.READ_DIR)
            for child in path.iterdir():
                if not child.is_symlink():
                    allow_reading(child)
        else:
            rules.allow(path, rules=FSAccess.READ_FILE | FSAccess.READ_DIR)

    for path in (*map(Path, SYSTEM_PATHS), Path(sys.base_prefix, "lib"), *libraries):
        allow_reading(path.resolve())
    rules.allow(os.devnull, rules=FSAccess.all_file())
    rules.allow(home)
    return rules


def _call_filter() -> seccomp.SyscallFilter:
    calls = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))
    for name in ALLOWED_CALLS:
        calls.add_rule(seccomp.ALLOW, name)
    for name in IGNORED_CALLS:
        calls.add_rule(seccomp.ERRNO(0), name)
    # Threads only. clone3 hides its flags, so it claims not to exist, and libc falls back.
    thread = seccomp.Arg(0, seccomp.MASKED_EQ, CLONE_THREAD, CLONE_THREAD)
    calls.add_rule(seccomp.ALLOW, "clone", thread)
    calls.add_rule(seccomp.ERRNO(errno.ENOSYS), "clone3")
    for name in ("kill", "tgkill"):
        calls.add_rule(seccomp.ALLOW, name, seccomp.Arg(0, seccomp.EQ, os.getpid()))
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
        (KIT / "solution" / "agents.py").read_bytes()
    except PermissionError:
        return
    raise RuntimeError("the worker can read the solution")


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
