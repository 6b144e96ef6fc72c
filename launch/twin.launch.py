"""Starts twin_node, and a simulator as its robot. Takes the arguments of sim.launch.py."""

import shlex
from pathlib import Path
from typing import List  # noqa: UP035 (launch accepts no other spelling)

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

SIM = str(Path(__file__).with_name("sim.launch.py"))
ARGUMENTS = [
    ("scenario", "loam_to_sand", "Gives the twin its robot, its origin and its first soil"),
    ("simulate", "true", "false beside a real robot"),
    ("twin_parameters", "", "A ROS parameter file for twin_node"),
]


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    if given["simulate"].lower() not in ("true", "1", "false", "0"):
        raise ValueError(f"simulate must be true or false, not {given['simulate']!r}")
    keys = {"robot": "robots.0.model", "world": "world", "topics": "topics"}
    overrides = [f"{key}={given[name]}" for name, key in keys.items() if given.get(name)]
    overrides += shlex.split(given.get("set", ""))
    own = {"options": ParameterValue(given["scenario"], value_type=str)}
    if overrides:
        own["set"] = ParameterValue(overrides, value_type=List[str])  # noqa: UP006
    files = [given["twin_parameters"]] if given["twin_parameters"] else []
    simulates = given["simulate"].lower() in ("true", "1")
    # A real driver has its effort from the motor's current. The file may say otherwise.
    usual = [] if simulates else [{"effort": "motor"}]
    twin = Node(
        package="headland",
        executable="twin_node",
        namespace=given.get("namespace") or None,
        parameters=[*usual, *files, own],
        output="screen",
    )
    return [twin, IncludeLaunchDescription(SIM)] if simulates else [twin]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
