"""A node that gives Nav2 a file of GPS waypoints. It ends with status 1 unless all are reached."""

import contextlib
import math
import sys
from typing import Any

import rclpy
from action_msgs.msg import GoalStatus
from geographic_msgs.msg import GeoPose
from nav2_msgs.action import FollowGPSWaypoints
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.executors import ExternalShutdownException
from sensor_msgs.msg import NavSatFix
from std_srvs.srv import Trigger

from . import waypoints

POLL_S = 0.5


def geo_pose(point: waypoints.Waypoint) -> Any:
    pose = GeoPose()
    pose.position.latitude, pose.position.longitude = point.latitude, point.longitude
    pose.orientation.z, pose.orientation.w = math.sin(point.yaw / 2), math.cos(point.yaw / 2)
    return pose


def answer(node: Any, future: Any, timeout_s: float | None = None) -> Any:
    rclpy.spin_until_future_complete(node, future, timeout_sec=timeout_s)
    return future.result()


def next_message(node: Any, kind: Any, topic: str) -> Any:
    messages: list[Any] = []
    subscription = node.create_subscription(kind, topic, messages.append, 1)
    while not messages:
        rclpy.spin_once(node)
    node.destroy_subscription(subscription)
    return messages[0]


def wait_for_stacks(node: Any) -> None:
    # Before its first fix, navsat_transform puts every waypoint at the map's origin.
    next_message(node, Odometry, "odometry/gps")
    manager = node.create_client(Trigger, "lifecycle_manager_navigation/is_active")
    manager.wait_for_service()
    while not ((it := answer(node, manager.call_async(Trigger.Request()), POLL_S)) and it.success):
        rclpy.spin_once(node, timeout_sec=POLL_S)


def follow(node: Any, points: list[waypoints.Waypoint]) -> str | None:
    """Returns what went wrong."""
    follower = ActionClient(node, FollowGPSWaypoints, "follow_gps_waypoints")
    follower.wait_for_server()
    wait_for_stacks(node)
    fix = next_message(node, NavSatFix, "gps/filtered")
    points = waypoints.with_yaws(waypoints.Waypoint(fix.latitude, fix.longitude), points)
    goal = FollowGPSWaypoints.Goal(gps_poses=[geo_pose(point) for point in points])
    handle = answer(node, follower.send_goal_async(goal))
    if not handle.accepted:
        return "Nav2 refused the waypoints"
    outcome = answer(node, handle.get_result_async())
    missed = ", ".join(str(it.index + 1) for it in outcome.result.missed_waypoints)
    if missed or outcome.status != GoalStatus.STATUS_SUCCEEDED:
        return f"Nav2 gave up at waypoint {missed or '?'} of {len(points)}"
    node.get_logger().info(f"reached all {len(points)} waypoints")
    return None


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        sys.exit(follow(rclpy.create_node("send_waypoints"), waypoints.read(sys.argv[1])))
