"""Starts the simulator and Nav2, on a map of the world. Takes the arguments of sim.launch.py."""

from headland_launch import nav2
from headland_launch.arguments import Given, launch_file
from headland_launch.stack import Stack
from launch import Action, LaunchDescription

# The simulator is the localiser.
KEYS = [f"transforms.{key}=true" for key in ("map_to_odom", "odom_to_base", "planar")]


def start(given: Given) -> list[Action]:
    stack = Stack(given, nav2.SENSORS, [*nav2.KEYS, *KEYS])
    occupancy = stack.folder / "map.yaml"
    height_m = stack.robot["height_m"] + nav2.HEADROOM_M
    stack.simulator.run("map", "-o", str(occupancy), f"--max-height={height_m}")
    return stack.actions(*nav2.nav2(stack, occupancy=occupancy))


def generate_launch_description() -> LaunchDescription:
    own = [("stack_parameters", "", "A parameter file that is laid over Nav2's")]
    return launch_file(start, own, topics="drivers")
