"""Starts the simulator, and obstacle_avoider as its driver. Takes sim.launch.py's arguments."""

from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch_ros.actions import Node

NO_PILOT = "'robots.0={pilot: null}'"


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    message = f"obstacles.message={given['obstacles']}"
    simulator = IncludeLaunchDescription(
        str(Path(__file__).with_name("sim.launch.py")),
        launch_arguments=[("set", f"{NO_PILOT} {message} {given.get('set', '')}")],
    )
    files = [given["pilot_parameters"]] if given["pilot_parameters"] else []
    own = {"obstacles.message": given["obstacles"], "topics": given["topics"]}
    pilot = Node(
        package="headland", executable="obstacle_avoider", parameters=[*files, own], output="screen"
    )
    return [simulator, pilot]


def generate_launch_description() -> LaunchDescription:
    return LaunchDescription(
        [
            DeclareLaunchArgument("scenario", default_value="obstacle_avoidance"),
            DeclareLaunchArgument("topics", default_value="native"),
            DeclareLaunchArgument(
                "obstacles",
                default_value="none",
                description="markers or obstacles to steer by scenario/obstacles, not the lidar",
            ),
            DeclareLaunchArgument(
                "pilot_parameters",
                default_value="",
                description="A ROS parameter file for obstacle_avoider",
            ),
            OpaqueFunction(function=start),
        ]
    )
