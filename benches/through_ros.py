"""Runs native_node as fast as it goes with a subscriber on every topic, and prints JSON.

The arguments are a scenario and any --set=KEY=VALUE. With --cosim, it is cosim_node and its server.
"""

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

SERVER = "127.0.0.1:5591"


def subscribe_to_everything(node: Any, simulator: str) -> dict[str, Any]:
    subscriptions = {}
    for topic, (type_name, *_) in node.get_publisher_names_and_types_by_node(simulator, "/"):
        # Hidden topics are an action's own, and carry nothing in this run.
        if "/_" in topic:
            continue
        package, _, name = type_name.split("/")
        kind = getattr(importlib.import_module(f"{package}.msg"), name)
        subscriptions[topic] = node.create_subscription(kind, topic, print, 1000)
    while not all(each.get_publisher_count() for each in subscriptions.values()):
        time.sleep(0.05)
    return subscriptions


def resident_mb(process: subprocess.Popen[bytes]) -> float:
    pages = int(Path(f"/proc/{process.pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6


def commands(scenario: str, arguments: tuple[str, ...]) -> list[list[str]]:
    """The node's, and then its server's if it has one."""
    overrides = [argument for argument in arguments if argument != "--cosim"]
    pacing = ["--ros-args", "-p", "start_paused:=true", "-p", "rates.simulation:=-1"]
    if "--cosim" in arguments:
        serve = ["headland", "serve", scenario, "--listen", SERVER, *overrides]
        return [["cosim_node", *pacing, "-p", f"server:={SERVER}"], serve]
    keys = [override.removeprefix("--set=") for override in overrides]
    parameters = [f"options:='{scenario}'", *([f"set:={keys}"] if keys else [])]
    return [["native_node", *pacing, *(word for each in parameters for word in ("-p", each))]]


def main(scenario: str, *arguments: str) -> None:
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE="LOCALHOST", ROS_DOMAIN_ID="91")
    started = commands(scenario, arguments)
    name, log = started[0][0], Path("simulator.log")
    with log.open("w") as file:
        processes = [subprocess.Popen(command, stderr=file) for command in started]
    simulator, samples_mb = processes[0], []
    try:
        rclpy.init()
        node = rclpy.create_node("benchmark")
        client = AsyncParameterClient(node, name)
        if not client.wait_for_services(60):
            sys.exit(log.read_text())
        time.sleep(1)
        subscriptions = subscribe_to_everything(node, name)
        client.set_parameters([Parameter("start_paused", value=False)])
        received = 0
        # Taken directly and left as bytes, so that Python's own speed is not what is measured.
        while not (ended := os.wait4(simulator.pid, os.WNOHANG))[0]:
            samples_mb.append(sum(map(resident_mb, processes)))
            time.sleep(0.02)
            for each in subscriptions.values():
                while each.handle.take_message(each.msg_type, True):
                    received += 1
    finally:
        for process in processes:
            process.kill()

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
        "resident_mb": samples_mb[:: 1 + len(samples_mb) // 200],
        "note": f" ({received} of {run[3]} messages received)",
    }
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
