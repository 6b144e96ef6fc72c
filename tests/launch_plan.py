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
    output: str | None = None
    on_exit: object = None

    def __call__(self, plan):
        plan.nodes[self.name or self.executable] = self

    def ros_arguments(self):
        rules = [*self.remappings, *([("__ns", f"/{self.namespace}")] if self.namespace else [])]
        return [word for name, value in rules for word in ("-r", f"{name}:={value}")]

    def given(self, *path):
        """The parameters by dotted name, of this node or of the one that it holds at `path`."""
        found = {}
        for source in self.parameters:
            if isinstance(source, str):
                source = yaml.safe_load(Path(source).read_text())
                for key in [*(path or [self.name or self.executable]), "ros__parameters"]:
                    source = source.get(key, {})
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
        # Holds the actions, and with them any temporary folder of theirs.
        self.done = []
        with patch.dict(sys.modules, MODULES):
            self.include(SHARE / "launch" / file, [])

    def include(self, path, arguments):
        self.launch_configurations.update(arguments)
        self.do(runpy.run_path(str(path))["generate_launch_description"]())

    def do(self, actions):
        self.done += actions
        for action in actions:
            action(self)


def declare(name, default_value, description=""):
    return lambda plan: plan.launch_configurations.setdefault(name, default_value)


def include(path, launch_arguments=()):
    return lambda plan: plan.include(path, launch_arguments)


def opaque(function, args=()):
    return lambda plan: plan.do(function(plan, *args))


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
        IncludeLaunchDescription=include,
        OpaqueFunction=opaque,
        ExecuteProcess=execute,
        Shutdown=object,
    ),
    "launch_ros.actions": SimpleNamespace(Node=Node),
    "launch_ros.parameter_descriptions": SimpleNamespace(
        ParameterValue=lambda value, value_type: value
    ),
}
