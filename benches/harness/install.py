"""Installs the other programs into one folder, and compiles their drivers there."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from .process import execute


def conda(folder: Path, package: str, major: int, library: str) -> Path:
    """The prefix that holds a package of conda-forge."""
    prefix = folder / "conda"
    if not (prefix / "lib" / library).exists():
        tool = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
        if not tool:
            sys.exit(f"error: installing {package} needs micromamba, mamba or conda on the PATH")
        print(f"Installing {package} {major} from conda-forge into {prefix}", file=sys.stderr)
        action = "install" if (prefix / "conda-meta").exists() else "create"
        channel = ["--override-channels", "--channel=conda-forge"]
        execute([tool, action, "--yes", f"--prefix={prefix}", *channel, f"{package}={major}"])
    return prefix


def python_with(folder: Path, package: str) -> Path:
    """An interpreter that has a package of PyPI."""
    python = folder / "venv" / "bin" / "python"
    if not python.exists():
        execute([sys.executable, "-m", "venv", folder / "venv"])
    if not any(folder.glob(f"venv/lib/*/site-packages/{package}-*.dist-info")):
        print(f"Installing {package} from PyPI into {folder / 'venv'}", file=sys.stderr)
        execute([python, "-m", "pip", "install", package])
    return python


def driver(prefix: Path, name: str, library: str, options: list[str]) -> Path:
    """Compiles `<name>.cc` once for each text of it and each build of the library."""
    source, linked = Path(__file__).with_name(f"{name}.cc"), prefix / "lib" / library
    identity = f"{linked.resolve()} {linked.stat().st_mtime_ns} {options} {source.read_text()}"
    binary = prefix.parent / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    if not binary.exists():
        print(f"Compiling {source.name}", file=sys.stderr)
        partial = binary.with_suffix(".partial")
        command = [os.environ.get("CXX", "c++"), "-std=c++17", source, f"-o{partial}", *options]
        command += [f"-isystem{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib"]
        execute([*command, "-Wl,--copy-dt-needed-entries", f"-l:{library}"])
        partial.replace(binary)
    return binary
