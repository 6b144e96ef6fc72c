"""Starts the simulator as ros2_control's hardware. Takes the arguments of sim.launch.py."""

from headland_launch.arguments import Given, launch_file
from headland_launch.ros2_control import KEYS, SENSORS, ros2_control
from headland_launch.stack import Stack
from launch import Action, LaunchDescription


def start(given: Given) -> list[Action]:
    # The user's file may have a section for the simulator too.
    stack = Stack(given, SENSORS, KEYS, files=[given["stack_parameters"]])
    return stack.actions(*ros2_control(stack))


def generate_launch_description() -> LaunchDescription:
    own = [("stack_parameters", "", "Your controllers, in place of those that suit the robot")]
    return launch_file(start, own, topics="drivers")
