"""Runs native_node as fast as it goes with a subscriber on every topic, and prints JSON."""

import importlib
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import rclpy
from rclpy.parameter import Parameter
from rclpy.parameter_client import AsyncParameterClient


def subscribe_to_everything(node: Any) -> dict[str, Any]:
    subscriptions = {}
    for topic, (type_name, *_) in node.get_publisher_names_and_types_by_node("native_node", "/"):
        # Hidden topics are an action's own, and carry nothing in this run.
        if "/_" in topic:
            continue
        package, _, name = type_name.split("/")
        kind = getattr(importlib.import_module(f"{package}.msg"), name)
        subscriptions[topic] = node.create_subscription(kind, topic, print, 1000)
    while not all(each.get_publisher_count() for each in subscriptions.values()):
        time.sleep(0.05)
    return subscriptions


def main(scenario: str, *overrides: str) -> None:
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="91")
    parameters = [f"options:='{scenario}'", "start_paused:=true", "rates.simulation:=-1"]
    if overrides:
        parameters.append(f"set:={[override.removeprefix('--set=') for override in overrides]}")
    command = ["native_node", "--ros-args", *(word for p in parameters for word in ("-p", p))]
    log = Path("native_node.log")
    with log.open("w") as file:
        simulator = subprocess.Popen(command, stderr=file)
    try:
        rclpy.init()
        node = rclpy.create_node("benchmark")
        client = AsyncParameterClient(node, "native_node")
        if not client.wait_for_services(60):
            sys.exit(log.read_text())
        time.sleep(1)
        subscriptions = subscribe_to_everything(node)
        client.set_parameters([Parameter("start_paused", value=False)])
        received = 0
        # Taken directly and left as bytes, so that Python's own speed is not what is measured.
        while not (ended := os.wait4(simulator.pid, os.WNOHANG))[0]:
            time.sleep(0.02)
            for each in subscriptions.values():
                while each.handle.take_message(each.msg_type, True):
                    received += 1
    finally:
        simulator.kill()

    output = log.read_text()
    load = re.search(r"loaded in ([\d.]+) s", output)
    run = re.search(r"simulated ([\d.]+) s in ([\d.]+) s.* (\d+) messages", output)
    if not (load and run):
        sys.exit(output)
    result = {
        "sim_time_s": float(run[1]),
        "wall_time_s": float(run[2]),
        "load_time_s": float(load[1]),
        "peak_mb": ended[2].ru_maxrss * 1024 / 1e6,
        "cpu_time_s": ended[2].ru_utime + ended[2].ru_stime,
        "note": f" ({received} of {run[3]} messages received)",
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
