"""Times headless gz-sim on the rover in the vineyard, and checks that it did the work."""

import json
import math
import os
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

from . import install, scene
from .process import LOOPBACK_ONLY, execute

LIBRARY = "libgz-sim.so"
RATES_HZ = {
    "imu": scene.IMU_HZ,
    "lidar": scene.LIDAR_HZ,
    "rgb": scene.CAMERA_HZ,
    "depth": scene.CAMERA_HZ,
}


class Result(NamedTuple):
    version: str
    speed: float
    peak_mb: float
    # From starting the process until each sensor has sent a message.
    first_messages_s: float


def set_up(folder: Path) -> Path:
    prefix = install.conda(folder, "gz-sim", 10, LIBRARY)
    includes = [f"-isystem{it}" for it in sorted(prefix.glob("include/gz/*"))]
    return install.driver(prefix, "gazebo_driver", LIBRARY, ["-O1", *includes])


def green_share(frame: bytes) -> float:
    """Only leaves are green: the soil is brown and the sky is blue."""
    pixels = zip(frame[0::3], frame[1::3], frame[2::3], strict=True)
    return 3 * sum(g > 1.15 * max(r, b) for r, g, b in pixels) / max(len(frame), 1)


def faults(result: dict[str, Any], frame: bytes, seconds: float) -> list[str]:
    found = scene.strayed(result["forward"], result["sideways"], seconds)
    for name, rate_hz in RATES_HZ.items():
        count, least = result["messages"][name], math.floor(rate_hz * seconds + 1e-9)
        if count < least:
            found.append(f"{name} delivered {count} messages, not {least}")
    if not 0.05 < green_share(frame) < 0.95:
        found.append("the camera's image is blank or shows no vines")
    if not result["lidar_returns"]:
        found.append("the lidar saw nothing")
    return found


def measure(driver: Path, work: Path, seconds: float) -> Result:
    """`work` holds the scene's files."""
    # A sourced ROS 2 brings libraries and settings of another Gazebo.
    foreign = ("DISPLAY", "GZ_", "LD_LIBRARY_PATH")
    inherited = {name: it for name, it in os.environ.items() if not name.startswith(foreign)}
    environment = inherited | {
        "HOME": str(work),
        # The shaders that Mesa compiles are kept from run to run, as they are for a user.
        "XDG_CACHE_HOME": str(driver.parent / "cache"),
        "GZ_IP": "127.0.0.1",
        "GZ_SIM_RESOURCE_PATH": str(work),
        "OGRE2_RESOURCE_PATH": str(driver.parent / "conda" / "lib" / "OGRE-Next"),
    }
    command = [driver, work / "gazebo.sdf", scene.WHEEL_SPEED, round(seconds / scene.STEP)]
    start_s = time.monotonic()
    cost = execute([*LOOPBACK_ONLY, *command], cwd=work, env=environment)
    result = json.loads((work / "result.json").read_text())
    seconds = result["steps"] * scene.STEP
    if found := faults(result, (work / "frame.rgb").read_bytes(), seconds):
        sys.exit(f"error: in Gazebo, {'; '.join(found)}")
    speed = seconds / result["wall"]
    return Result(result["version"], speed, cost.peak_mb, result["all_spoke"] - start_s)
