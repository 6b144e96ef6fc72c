"""Runs native_node with `clock: wall`, and prints its latency and jitter as JSON.

The robot is kinematic and has no ramp, so that its speed starts to change in the very step in
which a command acts. The latency ends when odometry that shows this change has arrived here.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import time

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image, PointCloud2

COMMANDS = 300
PARAMETERS = [
    "clock:=wall",
    "set:=[robots.0.fidelity=kinematic]",
    "controllers.speed.setpoint.ramp.enabled:=false",
]
IMAGING = [
    (Image, "sensors/camera/mono/image/raw"),
    (Image, "sensors/camera/depth/image/raw"),
    (PointCloud2, "sensors/lidar/points"),
]


def measure(has_imaging: bool) -> dict[str, float]:
    rclpy.init()
    node = rclpy.create_node("benchmark")
    speeds_mps: list[float] = []
    reports: list[DiagnosticArray] = []
    truth = "sensors/inertial_navigation_system/odometry"
    node.create_subscription(
        Odometry, truth, lambda it: speeds_mps.append(it.twist.twist.linear.x), 10
    )
    node.create_subscription(DiagnosticArray, "/diagnostics", reports.append, 10)
    for kind, topic in IMAGING if has_imaging else []:
        node.create_subscription(kind, topic, lambda _: None, 2, raw=True)
    commands = node.create_publisher(Twist, "cmd_vel", 1)

    def spin_for(duration_s: float) -> None:
        end = time.monotonic() + duration_s
        while (left_s := end - time.monotonic()) > 0:
            rclpy.spin_once(node, timeout_sec=left_s)

    spin_for(3)
    reports.clear()
    latencies_ms, chance = [], random.Random(1)
    for index in range(COMMANDS):
        speed_mps = 0.5 if index % 2 else -0.5
        seen, sent = len(speeds_mps), time.monotonic()
        commands.publish(Twist(linear=Vector3(x=speed_mps)))
        while len(speeds_mps) == seen or (speeds_mps[-1] - speeds_mps[-2]) * speed_mps <= 0:
            if time.monotonic() > sent + 5:
                sys.exit("the robot does not answer")
            rclpy.spin_once(node, timeout_sec=1)
        latencies_ms.append((time.monotonic() - sent) * 1e3)
        spin_for(chance.uniform(0.03, 0.05))
    values = (pair for report in reports for status in report.status for pair in status.values)
    jitters_ms = [float(pair.value) for pair in values if pair.key == "jitter_p99_ms"]
    return {
        "latency_p99_ms": statistics.quantiles(latencies_ms, n=100)[-1],
        "jitter_p99_ms": statistics.median(jitters_ms),
        "worst_jitter_p99_ms": max(jitters_ms),
    }


if __name__ == "__main__":
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="91")
    command = ["native_node", "--ros-args", *(word for p in PARAMETERS for word in ("-p", p))]
    with subprocess.Popen(command) as simulator:
        try:
            print(json.dumps(measure("--imaging" in sys.argv)))
        finally:
            simulator.terminate()
