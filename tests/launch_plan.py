"""Finds what a launch file would start, standing in for `launch`, which the wheels lack."""

import runpy
import sys
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import yaml
from ament_index_python.packages import get_package_share_directory

SHARE = Path(get_package_share_directory("headland"))


@dataclass
class Node:
    package: str
    executable: str
    name: str | None = None
    namespace: str | None = None
    parameters: list = field(default_factory=list)
    remappings: list = field(default_factory=list)
    arguments: list = field(default_factory=list)
    exec_name: str | None = None
    output: str | None = None
    on_exit: object = None

    def __call__(self, plan):
        plan.nodes[self.name or self.exec_name or self.executable] = self

    def ros_arguments(self):
        rules = [*self.remappings, *([("__ns", f"/{self.namespace}")] if self.namespace else [])]
        return [word for name, value in rules for word in ("-r", f"{name}:={value}")]

    def given(self, path=None):
        """The parameters by dotted name, of this node or of the one that it holds at `path`."""
        found = {}
        for source in self.parameters:
            if isinstance(source, str):
                source = yaml.safe_load(Path(source).read_text())
                name = Path("/", self.namespace or "", path or self.name or self.executable)
                sections = (it for key, it in source.items() if Path("/", key) == name)
                source = next(sections, {}).get("ros__parameters", {})
            found |= flatten(source)
        return found


def flatten(tree, prefix=""):
    flat = {}
    for key, value in tree.items():
        flat |= (
            flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
        )
    return flat


class Plan:
    def __init__(self, file, **arguments):
        self.launch_configurations = arguments
        self.nodes, self.commands = {}, []
        with patch.dict(sys.modules, MODULES):
            self.do(runpy.run_path(str(SHARE / "launch" / file))["generate_launch_description"]())

    def do(self, actions):
        for action in actions:
            action(self)

    def act(self, function):
        self.do(function(self))


class Declarations(Plan):
    """Only a file's arguments, with their defaults."""

    def act(self, function):
        pass


def declare(name, default_value, description=""):
    return lambda plan: plan.launch_configurations.setdefault(name, default_value)


def opaque(function):
    return lambda plan: plan.act(function)


def ignored(*_, **__):
    return lambda plan: None


def execute(cmd, output, on_exit=None):
    return lambda plan: plan.commands.append(cmd)


MODULES = {
    # Every package counts as installed.
    "ament_index_python.packages": SimpleNamespace(
        get_package_prefix=lambda _: SHARE.parents[1], get_package_share_directory=lambda _: SHARE
    ),
    "launch": SimpleNamespace(Action=object, LaunchContext=Plan, LaunchDescription=list),
    "launch.actions": SimpleNamespace(
        DeclareLaunchArgument=declare,
        OpaqueFunction=opaque,
        ExecuteProcess=execute,
        RegisterEventHandler=ignored,
        Shutdown=ignored,
    ),
    "launch.event_handlers": SimpleNamespace(
        OnProcessExit=ignored, OnProcessIO=ignored, OnProcessStart=ignored
    ),
    "launch_ros.actions": SimpleNamespace(Node=Node),
    "launch_ros.parameter_descriptions": SimpleNamespace(
        ParameterValue=lambda value, value_type: value
    ),
}
