"""Starts the simulator, and on request RViz, a joystick driver and a recorder."""

import shlex
import subprocess
from pathlib import Path
from typing import List  # noqa: UP035 (launch accepts no other spelling)

from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

ARGUMENTS = [
    ("scenario", "polibot", "A file or a built-in name; a robot's name puts it in the vineyard"),
    ("robot", "", "Replaces the scenario's first robot: polibot, cnrbot or a file"),
    ("world", "", "Replaces the scenario's world: vineyard, flat or a file"),
    ("topics", "", "native or drivers; by default as the scenario says"),
    ("rviz", "false", "Whether to start RViz"),
    ("joy", "false", "Whether to start the joystick driver"),
    ("record", "false", "true, or a new folder, to record every topic"),
    ("rosbag2", "false", "Whether `ros2 bag record` records, in place of Headland's recorder"),
    ("set", "", "Scenario keys to override, such as 'seed=2 world.terrain.soil=dry_sand'"),
    ("parameters", "", "A ROS parameter file for the simulator's node"),
    ("start_paused", "", "true to wait for a service or parameter that starts the simulation"),
    ("clock", "", "simulated or wall; by default as the scenario says"),
    ("namespace", "", "For every node and topic here, TF too; keeps them from a real robot's"),
    ("server", "", "The address of `headland serve`: starts cosim_node, not native_node"),
    ("serve", "false", "Whether to start that server too, with the scenario"),
    ("save_map", "", "A new YAML file in which to save the world's occupancy map first"),
]

# RViz's configuration has the native names.
DRIVER_TOPICS = [
    ("/sensors/inertial_navigation_system/odometry", "/ground_truth/odom"),
    ("/sensors/wheels/odometry", "/odom"),
    ("/sensors/lidar/points", "/velodyne_points"),
    ("/sensors/lidar/scan", "/scan"),
    ("/sensors/camera/mono/image/raw", "/camera/camera/color/image_raw"),
    ("/sensors/camera/depth/image/raw", "/camera/camera/depth/image_rect_raw"),
]
OWN_TF = [("/tf", "tf"), ("/tf_static", "tf_static")]


def is_on(given: dict[str, str], name: str) -> bool:
    value = given[name].lower()
    if value not in ("true", "1", "false", "0"):
        raise ValueError(f"{name} must be true or false, not {given[name]!r}")
    return value in ("true", "1")


def overrides(given: dict[str, str]) -> list[str]:
    keys = {"robot": "robots.0.model", "world": "world", "topics": "topics", "clock": "clock"}
    named = [f"{key}={given[name]}" for name, key in keys.items() if given[name]]
    return named + shlex.split(given["set"])


def headland(given: dict[str, str], command: str, *arguments: str) -> list[str]:
    program = str(Path(get_package_prefix("headland"), "bin", "headland"))
    options = [f"--set={override}" for override in overrides(given)]
    return [program, command, given["scenario"], *options, *arguments]


def simulator(given: dict[str, str]) -> Action:
    name, value = ("server", given["server"]) if given["server"] else ("options", given["scenario"])
    own = {name: ParameterValue(value, value_type=str)}
    if overrides(given) and not is_on(given, "serve"):
        own["set"] = ParameterValue(overrides(given), value_type=List[str])  # noqa: UP006
    if given["start_paused"]:
        own["start_paused"] = is_on(given, "start_paused")
    files = [given["parameters"]] if given["parameters"] else []
    return Node(
        package="headland",
        executable="cosim_node" if given["server"] else "native_node",
        namespace=given["namespace"] or None,
        remappings=OWN_TF if given["namespace"] else [],
        parameters=[*files, own],
        output="screen",
        on_exit=Shutdown(),
    )


def recorder(given: dict[str, str], use_sim_time: bool) -> Action:
    folder = "" if given["record"].lower() in ("true", "1") else given["record"]
    if is_on(given, "rosbag2"):
        options = [
            *(["--use-sim-time"] if use_sim_time else []),
            *(["-o", folder] if folder else []),
        ]
        return ExecuteProcess(cmd=["ros2", "bag", "record", "-a", *options], output="screen")
    return Node(
        package="headland",
        executable="recorder",
        namespace=given["namespace"] or None,
        parameters=[
            {"use_sim_time": use_sim_time, "output": ParameterValue(folder, value_type=str)}
        ],
        output="screen",
    )


def shown_topics(drivers: bool, is_namespaced: bool) -> list[tuple[str, str]]:
    """From the names in RViz's configuration to those in use."""
    names = DRIVER_TOPICS if drivers else [(name, name) for name, _ in DRIVER_TOPICS]
    if not is_namespaced:
        return names
    names = [*names, ("/robot_description", "/robot_description")]
    return [(name, used.lstrip("/")) for name, used in names] + OWN_TF


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    drivers = given["topics"] == "drivers"
    if given["save_map"]:
        subprocess.run(headland(given, "map", "-o", given["save_map"]), check=True)
    namespace, use_sim_time = given["namespace"] or None, given["clock"] != "wall"
    actions = []
    if is_on(given, "rviz"):
        config = Path(get_package_share_directory("headland"), "config", "rviz", "headland.rviz")
        actions.append(
            Node(
                package="rviz2",
                executable="rviz2",
                namespace=namespace,
                arguments=["-d", str(config)],
                parameters=[{"use_sim_time": use_sim_time}],
                remappings=shown_topics(drivers, is_namespaced=bool(namespace)),
            )
        )
    if is_on(given, "joy"):
        topic = "joy" if drivers else "joystick/state"
        joy = [("joy", topic)]
        actions.append(
            Node(package="joy", executable="joy_node", namespace=namespace, remappings=joy)
        )
    if given["record"].lower() not in ("", "false", "0"):
        actions.append(recorder(given, use_sim_time))
    if is_on(given, "serve"):
        serve = headland(given, "serve", f"--listen={given['server']}")
        actions.append(ExecuteProcess(cmd=serve, output="screen", on_exit=Shutdown()))
    # Last, so that it is not left running where one of the others is not installed.
    return [*actions, simulator(given)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
