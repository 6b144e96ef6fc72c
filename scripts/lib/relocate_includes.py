"""Points the CMake files under a folder at this Python's headers, and this NumPy's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy

FOLDERS = {
    r'/opt/python/cp3[^;"]*/numpy/_core/include': numpy.get_include(),
    r'/opt/python/cp3[^;"]*/include/python3\.\d+': sysconfig.get_path("include"),
}

for path in Path(sys.argv[1]).glob("*/cmake/*.cmake"):
    original = text = path.read_text(encoding="utf-8")
    for pattern, folder in FOLDERS.items():
        text = folder.join(re.split(pattern, text))
    if text != original:
        path.write_text(text, encoding="utf-8")
