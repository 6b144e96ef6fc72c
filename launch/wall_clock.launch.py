"""Starts the simulator on the system's clock. Takes the arguments of sim.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

SIM = str(Path(__file__).with_name("sim.launch.py"))


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("clock", default_value="wall"),
        DeclareLaunchArgument("namespace", default_value="sim"),
    ]
    return LaunchDescription([*arguments, IncludeLaunchDescription(SIM)])
