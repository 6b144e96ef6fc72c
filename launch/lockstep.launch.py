"""Starts the simulator in lockstep. Takes the arguments of sim.launch.py."""

import shlex
from pathlib import Path

from launch import Action, LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction

SIM = str(Path(__file__).with_name("sim.launch.py"))


def start(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    keys = ["lockstep.enabled=true", f"lockstep.rate={given['rate']}"]
    arguments = [("set", f"{shlex.join(keys)} {given.get('set', '')}")]
    return [IncludeLaunchDescription(SIM, launch_arguments=arguments)]


def generate_launch_description() -> LaunchDescription:
    arguments = [
        DeclareLaunchArgument(
            "rate", default_value="100", description="Commands in a simulated second"
        ),
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=start)])
