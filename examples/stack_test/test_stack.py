"""Copy this folder, put your own stack in STACK, and run `pytest` with ROS 2 sourced."""

import os
import signal
import subprocess
from collections.abc import Iterator
from pathlib import Path

import pytest
from ament_index_python.packages import get_package_prefix

NODES = Path(get_package_prefix("headland"), "lib", "headland")
SCENARIOS = sorted(Path(__file__).parent.glob("*.yaml"))
# Such as ["ros2", "launch", "my_robot", "navigation.launch.py", "use_sim_time:=true"].
STACK = [str(NODES / "route_follower"), "--ros-args", "-p", "options:={scenario}"]


@pytest.fixture(params=SCENARIOS, ids=lambda path: path.stem)
def scenario(request: pytest.FixtureRequest, monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """Each scenario in turn, with the stack running where no real robot can hear it."""
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
    command = [word.replace("{scenario}", str(request.param)) for word in STACK]
    with subprocess.Popen(command) as stack:
        yield request.param
        stack.send_signal(signal.SIGINT)


def test_the_stack_meets_the_scenarios_requirements(scenario: Path) -> None:
    """The simulator ends at the goal or when its time is up, and its status is the verdict."""
    command = [str(NODES / "native_node"), "--ros-args", "-p", f"options:={scenario}"]
    simulator = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert simulator.returncode == 0, simulator.stderr
