"""The simulator's node, and on request its server, RViz, a joystick driver and a recorder."""

import json
import shlex
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, List  # noqa: UP035 (launch accepts no other spelling)

import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action
from launch.actions import ExecuteProcess
from launch_ros.parameter_descriptions import ParameterValue

from .arguments import USUAL_SCENARIO, Given, is_on, node
from .endings import Verdict, must_succeed

CONFIG = Path(get_package_share_directory("headland"), "config")
# The arguments that stand for a key of the scenario.
KEYS = {"robot": "robots.0.model", "world": "world", "topics": "topics", "clock": "clock"}
# The node's parameters that change what a stack or a map has to know.
SHAPING = ("clock", "frames", "package_paths", "robots", "seed", "topics", "world", "world_seed")

# RViz's configuration has the native names.
DRIVER_TOPICS = [
    ("/sensors/inertial_navigation_system/odometry", "/ground_truth/odom"),
    ("/sensors/wheels/odometry", "/odom"),
    ("/sensors/lidar/points", "/velodyne_points"),
    ("/sensors/lidar/scan", "/scan"),
    ("/sensors/camera/mono/image/raw", "/camera/camera/color/image_raw"),
    ("/sensors/camera/depth/image/raw", "/camera/camera/depth/image_rect_raw"),
]


class Simulator:
    """`keys` are the launch file's own, and give way to the user's `set` and `parameters`."""

    def __init__(self, given: Given, keys: Sequence[str] = (), files: Sequence[str] = ()) -> None:
        self.given, self.keys = given, list(keys)
        self.files = [file for file in (*files, given["parameters"]) if file]
        self.in_files = dict(entry for file in self.files for entry in parameters_in(file))
        self.scenario = given["scenario"]
        if self.scenario == USUAL_SCENARIO:
            self.scenario = self.in_files.get("options", USUAL_SCENARIO)

    def overrides(self) -> list[str]:
        named = [f"{key}={self.given[name]}" for name, key in KEYS.items() if self.given[name]]
        return [*named, *self.keys, *self.in_files.get("set", []), *shlex.split(self.given["set"])]

    def command(self, name: str, *arguments: str) -> list[str]:
        """`headland NAME` on the scenario as the node will have it."""
        shaping = [
            f"{key}={json.dumps(value)}"
            for key, value in sorted(self.in_files.items())
            if key.split(".")[0] in SHAPING
        ]
        options = [f"--set={override}" for override in self.overrides() + shaping]
        program = str(Path(get_package_prefix("headland"), "bin", "headland"))
        return [program, name, self.scenario, *options, *arguments]

    def run(self, name: str, *arguments: str) -> str:
        """Runs that command now, before anything has started, and returns what it prints."""
        done = subprocess.run(self.command(name, *arguments), stdout=subprocess.PIPE, text=True)
        if done.returncode:
            raise SystemExit(done.returncode)
        return done.stdout

    def actions(self, **parameters: Any) -> list[Action]:
        given, verdict = self.given, Verdict()
        if given["save_map"]:
            self.run("map", "-o", given["save_map"])
        actions = [*verdict.watch(), *companions(given)]
        name, value = ("server", given["server"]) if given["server"] else ("options", self.scenario)
        parameters[name] = text(value)
        if is_on(given, "serve"):
            serve = self.command("serve", f"--listen={given['server']}")
            actions.append(ExecuteProcess(cmd=serve, output="screen", on_exit=verdict.take))
        elif self.overrides():
            parameters["set"] = texts(self.overrides())
        if given["require"]:
            parameters["require"] = texts([it.strip() for it in given["require"].split(",")])
        if given["junit"]:
            parameters["junit"] = text(given["junit"])
        if given["start_paused"]:
            parameters["start_paused"] = is_on(given, "start_paused")
        executable = "cosim_node" if given["server"] else "native_node"
        options = {"parameters": [*self.files, parameters], "on_exit": verdict.take}
        return [*actions, node(given, "headland", executable, **options)]


def text(value: str) -> Any:
    """A parameter that launch does not read as YAML."""
    return ParameterValue(value, value_type=str)


def texts(values: list[str]) -> Any:
    return ParameterValue(values, value_type=List[str])  # noqa: UP006


def read_yaml(file: str | Path) -> dict[str, Any]:
    found = yaml.safe_load(Path(file).read_bytes()) or {}
    if not isinstance(found, dict):
        raise ValueError(f"{file} must hold keys and their values")
    return found


def leaves(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in tree.items():
        if isinstance(value, dict):
            yield from leaves(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def parameters_in(file: str) -> Iterator[tuple[str, Any]]:
    """What a ROS parameter file gives the simulator's node, by dotted name."""
    for path, value in leaves(read_yaml(file)):
        section, _, name = path.partition(".ros__parameters.")
        if section.endswith(("native_node", "cosim_node", "*")):
            yield name, value


def companions(given: Given) -> list[Action]:
    drivers, use_sim_time = given["topics"] == "drivers", given["clock"] != "wall"
    actions = []
    if is_on(given, "rviz"):
        options = {
            "arguments": ["-d", str(CONFIG / "rviz" / "headland.rviz")],
            "parameters": [{"use_sim_time": use_sim_time}],
            "remappings": shown_topics(drivers, is_namespaced=bool(given["namespace"])),
        }
        actions.append(node(given, "rviz2", "rviz2", output="log", on_exit=None, **options))
    if is_on(given, "joy"):
        topic = "joy" if drivers else "joystick/state"
        actions.append(node(given, "joy", "joy_node", remappings=[("joy", topic)]))
    if given["record"].lower() not in ("", "false", "0"):
        actions.append(recorder(given, use_sim_time))
    return actions


def recorder(given: Given, use_sim_time: bool) -> Action:
    folder = "" if given["record"].lower() in ("true", "1") else given["record"]
    if is_on(given, "rosbag2"):
        options = [
            *(["--use-sim-time"] if use_sim_time else []),
            *(["-o", folder] if folder else []),
        ]
        command = ["ros2", "bag", "record", "-a", *options]
        return ExecuteProcess(cmd=command, output="screen", on_exit=must_succeed)
    parameters = [{"use_sim_time": use_sim_time, "output": text(folder)}]
    return node(given, "headland", "recorder", parameters=parameters, on_exit=must_succeed)


def shown_topics(drivers: bool, is_namespaced: bool) -> list[tuple[str, str]]:
    """From the names in RViz's configuration to those in use."""
    names = DRIVER_TOPICS if drivers else [(name, name) for name, _ in DRIVER_TOPICS]
    if not is_namespaced:
        return names
    others = [(name, name) for name in ("/robot_description", "/map", "/plan")]
    return [(name, used.lstrip("/")) for name, used in names + others]
