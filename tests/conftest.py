import pytest
import rclpy
from rclpy.signals import SignalHandlerOptions
from ros_client import Client


@pytest.fixture(scope="session")
def ros():
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    yield
    rclpy.shutdown()


@pytest.fixture
def simulator():
    """The node that `client` starts. A module that tests both overrides this."""
    return "native_node"


@pytest.fixture
def client(ros, simulator, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    client = Client(tmp_path, simulator)
    yield client
    client.close()
