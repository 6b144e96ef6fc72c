"""Starts the simulator, and row_follower as its driver. Takes the arguments of sim.launch.py."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node

NO_PILOT = "'robots.0={pilot: null}'"
CAMERA_YAW_DEG = {"left": 90, "right": -90}


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    if given["side"] not in CAMERA_YAW_DEG:
        raise ValueError(f"side must be left or right, not {given['side']!r}")
    camera = f"robots.0.sensors.camera.pose.yaw_deg={CAMERA_YAW_DEG[given['side']]}"
    simulator = IncludeLaunchDescription(
        str(Path(__file__).with_name("sim.launch.py")),
        launch_arguments=[("set", f"{NO_PILOT} {camera} {given.get('set', '')}")],
    )
    files = [given["pilot_parameters"]] if given["pilot_parameters"] else []
    own = {"side": given["side"], "topics": given["topics"]}
    pilot = Node(
        package="headland", executable="row_follower", parameters=[*files, own], output="screen"
    )
    return [simulator, pilot]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("scenario", default_value="row_following"),
            DeclareLaunchArgument("topics", default_value="native"),
            DeclareLaunchArgument(
                "side", default_value="left", description="Where the row is: left or right"
            ),
            DeclareLaunchArgument(
                "pilot_parameters",
                default_value="",
                description="A ROS parameter file for row_follower",
            ),
            OpaqueFunction(function=start),
        ]
    )
