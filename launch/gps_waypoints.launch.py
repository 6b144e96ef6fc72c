"""Starts the simulator, robot_localization and Nav2's GPS waypoint follower.

They know nothing but what the robot's sensors say. Takes the arguments of sim.launch.py.
"""

import math
import sys

from headland_launch import localization, nav2, waypoints
from headland_launch.arguments import Given, launch_file
from headland_launch.endings import decides
from headland_launch.stack import Stack
from launch import Action, LaunchDescription

ARGUMENTS = [
    ("waypoints", "", "A YAML file; the launch drives them, and ends. Without it Nav2 waits"),
    ("stack_parameters", "", "A parameter file that is laid over Nav2's and the filters'"),
]
# The global costmap reaches at least this far from the robot, and beyond the end of any leg.
REACH_M, BEYOND_M = 50, 10


def start(given: Given) -> list[Action]:
    points = waypoints.read(given["waypoints"]) if given["waypoints"] else []
    reach_m = max([REACH_M, *(math.hypot(*leg) + BEYOND_M for leg in waypoints.legs_m(points))])
    sensors = sorted({*localization.SENSORS, *nav2.SENSORS})
    stack = Stack(given, sensors, [*localization.KEYS, *nav2.KEYS])
    # Nav2's paths lie at height 0. Seen from a tilted robot at another height, they would shift.
    nodes = localization.localization(stack, has_altitude=False)
    nodes += nav2.nav2(stack, window_m=2 * reach_m)
    if points:
        arguments = ["-m", "headland_launch.send_waypoints", given["waypoints"]]
        options = {"exec_name": "send_waypoints", "arguments": arguments, "on_exit": decides}
        nodes.append(stack.node(None, sys.executable, **options))
    return stack.actions(*nodes)


def generate_launch_description() -> LaunchDescription:
    return launch_file(start, ARGUMENTS, topics="drivers")
