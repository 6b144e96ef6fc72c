"""Starts three robots in the vineyard. Takes the arguments of sim.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

SIM = str(Path(__file__).with_name("sim.launch.py"))


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("scenario", default_value="fleet"),
    ]
    return LaunchDescription([*arguments, IncludeLaunchDescription(SIM)])
