"""What users have stored, and what their programs name, as each release left it.

Never change what is in `released/`. For a new version of a format, add a sample beside the old one.
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from rcl_interfaces.srv import ListParameters
from ros_client import BOTH_NODES
from support import headland, run

RELEASED = Path(__file__).with_name("released")
NAMES = yaml.safe_load((RELEASED / "names.yaml").read_text())


def test_a_stored_scenario_and_its_robot_run():
    (robot,) = run(RELEASED / "scenario_1.yaml")["robots"]
    assert (robot["name"], robot["distance_m"]) == ("old", pytest.approx(0.23, abs=0.05))


def places_m(scenario, *options):
    robots = run(RELEASED / scenario, *options)["robots"]
    return {it["name"]: np.array([it["pose"]["x_m"], it["pose"]["y_m"]]) for it in robots}


@pytest.mark.parametrize("snapshot", ["snapshot_1", "snapshot_2"])
def test_a_stored_snapshot_goes_on_as_an_unbroken_run_does(snapshot):
    def way_m(*options):
        start_m = places_m("scenario_1.yaml", "--duration=0.502", *options)
        return places_m("scenario_1.yaml", *options)["old"] - start_m["old"]

    assert way_m("--resume", RELEASED / snapshot) == pytest.approx(way_m(), abs=0.01)


@pytest.mark.parametrize(
    ("scenario", "snapshot", "next_s", "ways_m"),
    [
        (
            "fleet_1.yaml",
            "fleet_snapshot_1",
            1.506,
            {
                "follower": [(1.246, 0.959), (1.244, 1.556)],
                "avoider": [(-4.413, -3.992), (-5.006, -3.975)],
                "carrier": [(6.410, -3.972), (6.848, -3.878)],
                "guest": [(6.135, -8.0), (6.419, -8.0)],
            },
        ),
        ("scenario_1.yaml", "other_world_snapshot_1", 0.502, {"old": [(0.029, 0.008), (0.165, 0)]}),
    ],
)
def test_a_servers_snapshot_starts_where_its_release_stopped(scenario, snapshot, next_s, ways_m):
    """One has pilots, faults, spawns, a move and a deletion. The other has loaded another world.

    The ends are the release's too, but for wheels on soil, which slipped too much there.
    """
    starts_m = places_m(scenario, "--resume", RELEASED / snapshot, "--duration", next_s)
    ends_m = places_m(scenario, "--resume", RELEASED / snapshot)
    assert list(ends_m) == list(ways_m)
    for name, (start_m, end_m) in ways_m.items():
        assert starts_m[name] == pytest.approx(start_m, abs=0.001)
        assert ends_m[name] == pytest.approx(end_m, abs=0.03)


def test_a_stored_bag_is_read_whole():
    result = headland("report", RELEASED / "bag_1", "--json")
    assert result.stderr == ""
    assert json.loads(result.stdout)["runs"][0]["figures"]["duration_s"] == pytest.approx(
        0.1, abs=0.01
    )


def test_a_stored_sweep_is_taken_up_with_its_results(tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    table = (tmp_path / "sweep_1/results.csv").read_text()
    (tmp_path / "sweep_1/results.csv").unlink()
    headland("sweep", tmp_path / "sweep_1.yaml", "-o", tmp_path / "sweep_1")
    assert (tmp_path / "sweep_1/results.csv").read_text() == table


@pytest.mark.parametrize("command", NAMES["commands"])
def test_no_flag_is_gone(command):
    flags = re.findall(r"--[a-z-]+", headland(command, "--help").stdout)
    assert set(NAMES["commands"][command].split()) <= set(flags)


@BOTH_NODES
def test_no_topic_service_or_parameter_is_gone(client):
    client.start({"start_paused": True})
    parameters = client.call(ListParameters, "list_parameters").result.names
    assert set(NAMES["parameters"] + NAMES[client.simulator]) <= set(parameters)

    def has(graph, names):
        return set(names) <= {name for name, _ in graph()}

    services = [f"/{client.simulator}/{name}" for name in NAMES["services"]]
    client.until(lambda: has(client.node.get_service_names_and_types, services))
    client.until(lambda: has(client.node.get_topic_names_and_types, NAMES["topics"]))


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completions_know_the_commands_and_flags(shell):
    script = headland("completions", shell).stdout
    assert all(word in script for word in [*NAMES["commands"], "allow-read"])
