import pytest
import rclpy
from ros_client import Client


@pytest.fixture(scope="session")
def ros():
    rclpy.init()
    yield
    rclpy.shutdown()


@pytest.fixture
def client(ros, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    client = Client(tmp_path)
    yield client
    client.close()
