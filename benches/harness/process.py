"""Runs one program on a given number of cores, and says what it cost."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BINARIES = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"), "release").resolve()
HEADLAND = BINARIES / "headland"
CORES = sorted(os.sched_getaffinity(0))
# Put before a command, this gives it a network of its own with nothing but loopback.
LOOPBACK_ONLY = [
    *("unshare", "--map-root-user", "--net", "sh", "-c"),
    *('PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"', "sh"),
]


class Cost(NamedTuple):
    wall_s: float
    cpu_s: float
    # Linux starts this count from the caller's own peak, so callers keep themselves small.
    peak_mb: float
    output: str


def execute(command: Sequence[object], cores: int = 2, **options: Any) -> Cost:
    """Ends the benchmark with the program's own words if it fails."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        os.sched_setaffinity(0, CORES[-cores:])
        start = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=output, stderr=errors, **options)
        except OSError as error:
            sys.exit(f"error: cannot start {words[0]}: {error.strerror}")
        finally:
            os.sched_setaffinity(0, CORES)
        _, status, usage = os.wait4(process.pid, 0)
        wall_s = time.perf_counter() - start
        output.seek(0)
        errors.seek(0)
        if status:
            sys.exit(f"{output.read()}{errors.read()}error: this failed: {' '.join(words)}")
        cpu_s = usage.ru_utime + usage.ru_stime
        return Cost(wall_s, cpu_s, usage.ru_maxrss * 1024 / 1e6, output.read())


def run_module(python: Path | str, module: str, *arguments: object, cores: int = 2) -> Cost:
    """Runs one of this package's modules in a process of its own."""
    command = [python, "-m", f"harness.{module}", *arguments]
    return execute(command, cores, cwd=ROOT / "benches")


def build(with_ros: bool = False) -> None:
    command = ["scripts/ros", "true"] if with_ros else ["cargo", "build", "--release"]
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit("error: the build failed")


def hardware() -> str:
    about = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", about)
    levels = [("avx512vbmi2", "AVX-512"), ("avx2", "AVX2"), ("sse2", "SSE2"), ("asimd", "NEON")]
    level = next((level for flag, level in levels if flag in about.split()), "no SIMD")
    return f"{name[1] if name else platform.machine()}, {len(CORES)} cores, {level}"


def print_header(*titles: str) -> None:
    print()
    print_row(titles)
    print("|" + "---|" * len(titles))


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def figure(value: float) -> str:
    """About three significant digits, and no exponent."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def verdict(target: str, is_met: bool) -> str:
    return target if is_met else f"**missed:** {target}"
