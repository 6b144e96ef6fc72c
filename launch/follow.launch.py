"""Shows a real robot the virtual field. Takes the arguments of sim.launch.py."""

import shlex
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction

SIM = str(Path(__file__).with_name("sim.launch.py"))


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    topics = ("gnss_topic", "imu_topic") if given["gnss_topic"] else ("odometry_topic",)
    keys = ["robots.0.fidelity=follow", *(f"robots.0.follow.{key}={given[key]}" for key in topics)]
    arguments = [("set", f"{shlex.join(keys)} {given.get('set', '')}")]
    return [IncludeLaunchDescription(SIM, launch_arguments=arguments)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            "odometry_topic", default_value="/odom", description="The real robot's odometry"
        ),
        DeclareLaunchArgument(
            "gnss_topic", default_value="", description="Its fixes, in place of odometry"
        ),
        DeclareLaunchArgument(
            "imu_topic", default_value="/imu/data", description="Its heading, for the fixes"
        ),
        DeclareLaunchArgument("clock", default_value="wall"),
        DeclareLaunchArgument("namespace", default_value="sim"),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
