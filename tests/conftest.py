import itertools
import os

import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions
from ros_client import Client

# A killed node stays in the graph for 20 s, so each test takes the next domain.
FIRST_DOMAIN = int(os.environ.get("ROS_DOMAIN_ID", 30))
DOMAINS = itertools.cycle(range(FIRST_DOMAIN, FIRST_DOMAIN + 12))


@pytest.fixture
def ros(monkeypatch):
    domain = next(DOMAINS)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(domain))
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
