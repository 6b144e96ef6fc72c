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
def client(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    client = Client(tmp_path)
    yield client
    client.close()
