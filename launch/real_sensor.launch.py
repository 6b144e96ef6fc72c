"""Puts a real device in a sensor's place. Takes the arguments of sim.launch.py."""

import shlex
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction

SIM = str(Path(__file__).with_name("sim.launch.py"))


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    source = f"robots.0.sensors.{given['sensor']}.source"
    keys = [f"{source}.{key}={given[key]}" for key in ("topic", "restamp", "on_stale")]
    arguments = [("set", f"{shlex.join(keys)} {given.get('set', '')}")]
    return [IncludeLaunchDescription(SIM, launch_arguments=arguments)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            "sensor", default_value="imu", description="The first robot's sensor"
        ),
        DeclareLaunchArgument("topic", default_value="/imu/data", description="The device's topic"),
        DeclareLaunchArgument(
            "restamp", default_value="false", description="Whether to stamp on arrival"
        ),
        DeclareLaunchArgument("on_stale", default_value="report", description="Or simulate"),
        DeclareLaunchArgument("clock", default_value="wall"),
        DeclareLaunchArgument("namespace", default_value="sim"),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
