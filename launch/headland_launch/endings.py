"""When a launch ends, and with what status. Left alone, `ros2 launch` goes on and ends with 0."""

from typing import Any

from launch import Action, LaunchContext
from launch.actions import RegisterEventHandler, Shutdown
from launch.event_handlers import OnProcessExit, OnProcessStart


def must_run(event: Any, context: LaunchContext) -> None:
    """For `on_exit`: the launch fails if the process ends before it."""
    if not context.is_shutdown:
        raise RuntimeError(f"{event.process_name} ended with status {event.returncode}")


def must_succeed(event: Any, context: LaunchContext) -> None:
    """For `on_exit`: the launch fails if the process does."""
    if event.returncode:
        must_run(event, context)


def decides(event: Any, context: LaunchContext) -> list[Action]:
    """For `on_exit`: the launch ends with the process, and fails if it does."""
    must_succeed(event, context)
    return [] if context.is_shutdown else [Shutdown(reason=f"{event.process_name} has finished")]


class Verdict:
    """Gives the launch the simulator's exit status, even where something else ended both."""

    def __init__(self) -> None:
        self.running: set[int] = set()
        self.status = 0

    def watch(self) -> list[Action]:
        handlers = [OnProcessStart(on_start=self._started), OnProcessExit(on_exit=self._exited)]
        return [RegisterEventHandler(handler) for handler in handlers]

    def take(self, event: Any, context: LaunchContext) -> list[Action]:
        """For the simulator's `on_exit`."""
        self.status = self.status or max(event.returncode, 0)
        if event.returncode < 0 and not context.is_shutdown:
            self.status = 1
        return [] if context.is_shutdown else [Shutdown(reason="the simulator has ended")]

    def _started(self, event: Any, context: LaunchContext) -> None:
        self.running.add(event.pid)

    def _exited(self, event: Any, context: LaunchContext) -> None:
        self.running.discard(event.pid)
        if self.status == 1:
            # launch's own way to fail, which lets launch_testing go on to its last tests.
            self.status = 0
            raise RuntimeError("the simulator ended with status 1")
        # Any other status leaves launch at once, so it waits for the last process.
        if self.status and not self.running:
            raise SystemExit(self.status)
