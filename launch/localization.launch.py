"""Starts the simulator and robot_localization. Takes the arguments of sim.launch.py."""

from pathlib import Path
from tempfile import TemporaryDirectory

import yaml
from ament_index_python.packages import get_package_prefix, get_package_share_directory
from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node

SHARE = Path(get_package_share_directory("headland"))
CONFIG = SHARE / "config" / "robot_localization"


def start_filters(context: LaunchContext, scratch: TemporaryDirectory[str]) -> list[Action]:
    given = context.launch_configurations
    own = Path(given["stack_parameters"] or CONFIG / f"{given['robot']}.yaml")
    if not own.is_file():
        raise ValueError(f"there is no {own}; give your robot's filters as stack_parameters")
    # The map's origin is the world's, so with its datum the filter's `map` is the simulator's.
    datum = yaml.safe_load(Path(scratch.name, "map.yaml").read_text(encoding="utf-8"))["datum"]
    parameters = [str(CONFIG / "common.yaml"), str(own), {"use_sim_time": True}]
    filters = [
        Node(
            package="robot_localization",
            executable="ekf_node",
            name=name,
            parameters=parameters,
            remappings=[("odometry/filtered", output)],
            output="screen",
        )
        for name, output in [("ekf_local", "odometry/local"), ("ekf_global", "odometry/global")]
    ]
    navsat = Node(
        package="robot_localization",
        executable="navsat_transform_node",
        name="navsat_transform",
        parameters=[*parameters, {"datum": datum}],
        remappings=[("odometry/filtered", "odometry/global"), ("imu", "imu/data")],
        output="screen",
    )
    return [*filters, navsat]


def generate_launch_description() -> LaunchDescription:
    # Found missing later, it would leave the simulator running.
    get_package_prefix("robot_localization")
    scratch = TemporaryDirectory(prefix="headland-")
    return LaunchDescription(
        [
            DeclareLaunchArgument("robot", default_value="polibot"),
            DeclareLaunchArgument(
                "stack_parameters",
                default_value="",
                description="Laid over robot_localization/common.yaml; by default the robot's",
            ),
            IncludeLaunchDescription(
                str(SHARE / "launch" / "sim.launch.py"),
                launch_arguments=[
                    ("topics", "drivers"),
                    ("parameters", str(CONFIG / "simulator.yaml")),
                    ("save_map", str(Path(scratch.name, "map.yaml"))),
                ],
            ),
            OpaqueFunction(function=start_filters, args=[scratch]),
        ]
    )
