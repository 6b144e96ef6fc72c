"""Starts Headland's nodes, and talks to them from rclpy as a user's program would."""

import importlib
import re
import signal
import subprocess
import time
from collections.abc import Sequence

import pytest
import rclpy
import yaml
from geometry_msgs.msg import Twist, Vector3
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from support import nanos

# No test measures wall time. This only ends one that hangs.
PATIENCE_S = 120
DEPTH = 4000
LATCHED = ("tf_static", "robot_description")
BOTH_NODES = pytest.mark.parametrize("simulator", ["native_node", "cosim_node"])


def twist(speed_mps, yaw_rate_radps=0.0):
    return Twist(linear=Vector3(x=speed_mps), angular=Vector3(z=yaw_rate_radps))


class Process:
    """A node's process, with its parameters in a file and its output in another."""

    def __init__(self, folder, executable, parameters, arguments=()):
        file = folder / f"{executable}.yaml"
        file.write_text(yaml.safe_dump({"/**": {"ros__parameters": parameters}}))
        self.log = folder / f"{executable}.log"
        options = ["--params-file", file] if parameters else []
        with self.log.open("w") as log:
            command = [executable, "--ros-args", *options, *arguments]
            # SIGXFSZ stays ignored, so that a limit on files fails a write as a full disk does.
            self.process = subprocess.Popen(command, stdout=log, stderr=log, restore_signals=False)

    def output(self):
        return self.log.read_text()

    def wait(self):
        return self.process.wait(PATIENCE_S)

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        return self.wait()


class Server(Process):
    """`headland serve`, by default on a free port."""

    def __init__(self, folder, scenario, *arguments, listen="127.0.0.1:0"):
        self.log = folder / "serve.log"
        with self.log.open("w") as log:
            command = ["headland", "serve", scenario, "--listen", listen, *arguments]
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        deadline = time.monotonic() + PATIENCE_S
        while not (found := re.search(r"listening on (\S+)\n", self.output())):
            assert self.process.poll() is None, self.output()
            assert time.monotonic() < deadline
            time.sleep(0.01)
        self.address = found[1]


class Messages(Sequence):
    """A topic's messages. They are decoded only when looked at, which is slow in Python."""

    def __init__(self, kind):
        self.kind, self.raw = kind, []

    def __len__(self):
        return len(self.raw)

    def __getitem__(self, index):
        if isinstance(index, slice):
            return [deserialize_message(data, self.kind) for data in self.raw[index]]
        return deserialize_message(self.raw[index], self.kind)


class Client:
    """Keeps every message of the topics that it listens to, in `received`."""

    def __init__(self, folder, simulator="native_node"):
        self.folder = folder
        self.simulator = simulator
        self.node = rclpy.create_node("client", start_parameter_services=False)
        self.received = {}
        self.subscriptions = {}
        self.processes = []

    def close(self):
        for started in reversed(self.processes):
            try:
                started.interrupt()
            finally:
                started.process.kill()
                print(started.output())
        self.node.destroy_node()

    def start(self, parameters, executable=None, arguments=()):
        """By default starts the simulator. The process that simulates is then `self.engine`."""
        is_served = not executable and self.simulator == "cosim_node"
        if is_served:
            parameters = dict(parameters)
            self.engine = self.serve(
                parameters.pop("options", "polibot"), "--allow-write", self.folder
            )
            parameters["server"] = self.engine.address
        node = Process(self.folder, executable or self.simulator, parameters, arguments)
        self.processes.append(node)
        if not (executable or is_served):
            self.engine = node
        return node

    def serve(self, *arguments, **options):
        self.processes.append(Server(self.folder, *arguments, **options))
        return self.processes[-1]

    def forget(self, started):
        """Lets a process end with any status."""
        self.processes.remove(started)
        return started

    def until(self, condition, meanwhile=None):
        deadline = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            assert time.monotonic() < deadline, "gave up waiting"
            for started in self.processes:
                assert not started.process.poll(), started.output()
            if meanwhile:
                meanwhile()
            time.sleep(0.01)
            self.take()
        return result

    def take(self):
        # rclpy's executor is too slow for thousands of messages a second.
        for topic, subscription in self.subscriptions.items():
            for _ in range(DEPTH):
                if not (taken := subscription.handle.take_message(subscription.msg_type, True)):
                    break
                self.received[topic].raw.append(taken[0])

    def publishers(self, topic):
        found = self.node.get_publishers_info_by_topic(topic)
        return [info for info in found if info.node_name != "client"]

    def listen(self, *topics, reliability=ReliabilityPolicy.RELIABLE):
        for topic in topics:
            info = self.until(lambda topic=topic: self.publishers(topic))[0]
            qos = QoSProfile(depth=DEPTH, reliability=reliability)
            if topic.endswith(LATCHED):
                qos.durability = DurabilityPolicy.TRANSIENT_LOCAL
            kind = message_class(info.topic_type)
            self.received[topic] = Messages(kind)
            if topic in self.subscriptions:
                self.node.destroy_subscription(self.subscriptions[topic])
            self.subscriptions[topic] = self.node.create_subscription(kind, topic, print, qos)
        self.until(lambda: all(self.subscriptions[t].get_publisher_count() for t in topics))

    def settle(self):
        """Waits until a second passes in which nothing arrives."""
        count = None
        while count != (count := sum(map(len, self.received.values()))):
            time.sleep(1)
            self.take()

    def latest(self, topic):
        return self.until(lambda: self.received[topic])[-1]

    def status(self, name):
        """The latest entry of this name on /diagnostics."""
        entries = (entry for m in reversed(self.received["/diagnostics"]) for entry in m.status)
        return next((entry for entry in entries if entry.name == name), None)

    def trouble(self, name):
        status = self.status(name)
        return status.message if status and status.level != status.OK else None

    def publisher(self, kind, topic):
        publisher = self.node.create_publisher(kind, topic, 10)
        self.until(publisher.get_subscription_count)
        return publisher

    def now_s(self):
        if "/clock" not in self.subscriptions:
            self.listen("/clock")
        return nanos(self.latest("/clock").clock) / 1e9

    def pass_time(self, duration_s, *sending):
        """Waits for simulated time to pass, and keeps publishing each (publisher, message)."""
        end_s = self.now_s() + duration_s

        def send():
            for publisher, message in sending:
                publisher.publish(message)

        self.until(lambda: self.now_s() >= end_s, send)

    def call(self, kind, name, node=None, /, **fields):
        client = self.node.create_client(kind, f"/{node or self.simulator}/{name}")
        self.until(client.service_is_ready)
        sequence = client.handle.send_request(kind.Request(**fields))
        header, response = self.until(lambda: complete(client.handle.take_response(kind.Response)))
        assert header.request_id.sequence_number == sequence
        self.node.destroy_client(client)
        return response

    def get(self, name, node=None):
        response = self.call(GetParameters, "get_parameters", node, names=[name])
        return parameter_value_to_python(response.values[0])

    def set(self, name, value, node=None):
        parameters = [Parameter(name, value=value).to_parameter_msg()]
        return self.call(SetParameters, "set_parameters", node, parameters=parameters).results[0]


def complete(taken):
    return taken if taken and taken[1] is not None else None


def message_class(type_name):
    package, _, name = type_name.split("/")
    return getattr(importlib.import_module(f"{package}.msg"), name)
