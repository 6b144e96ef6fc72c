import itertools
import os

import pytest
import rclpy
from launched import say_what_was_skipped
from rclpy.signals import SignalHandlerOptions
from ros_client import Client

# Each worker has nine domains. A killed node stays in the graph for 20 s, so they are used in turn.
WORKER = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
FIRST_DOMAIN = int(os.environ.get("ROS_DOMAIN_ID", 30)) + 9 * WORKER
DOMAINS = itertools.cycle(range(FIRST_DOMAIN, FIRST_DOMAIN + 9))


@pytest.fixture(autouse=True)
def domain(monkeypatch):
    domain = next(DOMAINS)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
    return domain


@pytest.fixture
def ros(domain):
    rclpy.init(domain_id=domain, signal_handler_options=SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


@pytest.fixture
def simulator():
    """The node that `client` starts. `BOTH_NODES` overrides this."""
    return "native_node"


@pytest.fixture
def client(ros, simulator, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    client = Client(tmp_path, simulator)
    yield client
    client.close()


def pytest_terminal_summary(terminalreporter):
    say_what_was_skipped(terminalreporter)
