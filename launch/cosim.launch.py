"""Starts `headland serve` and cosim_node. Takes the arguments of sim.launch.py."""

from pathlib import Path

from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription

SIM = str(Path(__file__).with_name("sim.launch.py"))


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument("server", default_value="127.0.0.1:5555"),
        DeclareLaunchArgument("serve", default_value="true"),
    ]
    return LaunchDescription([*arguments, IncludeLaunchDescription(SIM)])
