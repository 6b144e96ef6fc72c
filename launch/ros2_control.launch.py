"""Starts the simulator as ros2_control's hardware. Takes the arguments of sim.launch.py."""

from pathlib import Path

import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

SHARE = Path(get_package_share_directory("headland"))
CONFIG = SHARE / "config" / "ros2_control"


def description(robot: str) -> str:
    """The robot's URDF with its <ros2_control> element."""
    hardware = CONFIG / f"{robot}.xml"
    if not hardware.is_file():
        raise ValueError(f"there is no {hardware}; for your own robot, copy this launch file")
    urdf = (SHARE / "urdf" / f"{robot}.urdf").read_text(encoding="utf-8")
    return urdf.replace("</robot>", hardware.read_text(encoding="utf-8") + "</robot>")


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    urdf = ParameterValue(description(given["robot"]), value_type=str)
    parameters = Path(given["stack_parameters"] or CONFIG / f"{given['robot']}.yaml")
    manager = yaml.safe_load(parameters.read_text(encoding="utf-8"))["controller_manager"]
    controllers = [
        name
        for name, value in manager["ros__parameters"].items()
        if isinstance(value, dict) and "type" in value
    ]
    return [
        IncludeLaunchDescription(
            str(SHARE / "launch" / "sim.launch.py"),
            launch_arguments=[("topics", "drivers"), ("parameters", str(parameters))],
        ),
        # Only for robot_description: the simulator's transforms include the sensors' own frames.
        Node(
            package="robot_state_publisher",
            executable="robot_state_publisher",
            parameters=[{"robot_description": urdf, "use_sim_time": True}],
            remappings=[("/tf", "~/tf"), ("/tf_static", "~/tf_static")],
        ),
        Node(
            package="controller_manager",
            executable="ros2_control_node",
            parameters=[str(parameters), {"use_sim_time": True}],
            output="screen",
        ),
        Node(
            package="controller_manager",
            executable="spawner",
            arguments=[*controllers, "--param-file", str(parameters)],
            output="screen",
        ),
    ]


def generate_launch_description() -> LaunchDescription:
    # A missing package found later would leave the simulator running.
    for package in ("controller_manager", "robot_state_publisher"):
        get_package_prefix(package)
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="polibot"),
            DeclareLaunchArgument(
                "stack_parameters",
                default_value="",
                description="Your controllers; by default the robot's file in config/ros2_control",
            ),
            OpaqueFunction(function=start),
        ]
    )
