"""People have a human's shape and gait, stop for robots, and stand in for Gazebo's actors."""

import headland
import numpy as np
import pytest
from support import NO_IMAGING, read_bag, run, write_scenario

PERSON, FOCAL_PX, AWAY_M = 10, 400, 4


def watched(folder, person, duration_s):
    """Where a level camera, 4 m away, has the class of people: one mask for each frame."""
    optics = {"width": 320, "height": 240, "horizontal_fov_deg": 43.6}
    camera = {"colour": optics, "labels": True, "pose": {"x_m": 0, "z_m": 0.6, "pitch_deg": 0}}
    robot = {"fidelity": "kinematic", "sensors": NO_IMAGING | {"camera": camera}}
    world = {"base": "flat", "objects": [person]}
    rates = {"image": 20, "transforms": 0}
    keys = {"world": world, "robots": [robot], "rates": rates, "duration_s": duration_s}
    run(write_scenario(folder, **keys), "--bag", folder / "bag")
    [images] = [it for topic, it in read_bag(folder / "bag").items() if "class" in topic]
    return [it.data.reshape(240, 320) == PERSON for _, it in images]


def extent_m(mask, axis):
    return np.ptp(mask.any(axis=axis).nonzero()[0]) * AWAY_M / FOCAL_PX


def test_one_who_stands_has_a_humans_height_shoulders_and_two_legs(tmp_path):
    person = {"person": {"height_m": 1.6}, "pose": {"x_m": AWAY_M, "yaw_deg": 180}}
    mask = watched(tmp_path, person, 0.1)[-1]
    assert extent_m(mask, 1) == pytest.approx(1.6, abs=0.06)
    # Drillis and Contini have the shoulders 0.259 of the height wide.
    assert extent_m(mask, 0) == pytest.approx(0.259 * 1.6, abs=0.06)
    shins = mask[mask.any(axis=1).nonzero()[0][-1] - 25]
    assert np.count_nonzero(np.diff(shins)) == 4


def test_one_who_walks_takes_about_two_steps_a_second(tmp_path):
    path = {"waypoints_m": [[AWAY_M, 9]], "speed_mps": 1.3}
    masks = watched(
        tmp_path, {"person": {}, "pose": {"x_m": AWAY_M, "y_m": -1.1}, "path": path}, 1.7
    )
    spans_m = np.array([extent_m(it[it.any(axis=1).nonzero()[0][-1] - 30 :], 0) for it in masks])
    assert spans_m.min() < 0.45 < 0.7 < spans_m.max() < 1.1
    steps = np.flatnonzero(np.diff((spans_m > spans_m.mean()).astype(int)) > 0)
    # A usual cadence is 100 to 120 steps a minute.
    assert 100 <= 60 * 20 / np.diff(steps).mean() <= 120


def test_one_stops_well_short_of_a_robot_and_goes_on_when_it_has_left(tmp_path):
    person = {"name": "ann", "person": {}, "pose": {"y_m": 3}}
    person["path"] = {"waypoints_m": [[0, -9]], "speed_mps": 1.2}
    robot = {"fidelity": "kinematic", "sensors": NO_IMAGING, "pose": {}}
    robot["commands"] = [{"at_s": 5, "speed_mps": 0.5}]
    scenario = write_scenario(tmp_path, world={"base": "flat", "objects": [person]}, robots=[robot])
    simulation = headland.Simulation(scenario, topics=[])
    simulation.advance(5)
    assert simulation.robot.summary()["least_clearance_m"] == pytest.approx(0.4, abs=0.02)
    assert simulation.objects()["ann"]["yaw_deg"] == pytest.approx(-90)
    simulation.advance(6)
    assert simulation.objects()["ann"]["y_m"] < -2


def waypoints(*stops):
    told = "<waypoint><time>{}</time><pose>{} {} 1 0 0 0</pose></waypoint>"
    return "".join(told.format(*it) for it in stops)


@pytest.mark.parametrize(
    ("plugin", "loops", "places_m"),
    [
        (
            'name="gz::sim::systems::Physics" filename="x"',
            "true",
            [(10, 5), (11, 5), (11, 6), (10, 5)],
        ),
        (
            'name="state" filename="libgazebo_ros_state.so"',
            "false",
            [(0, 5), (1, 5), (1, 6), (0, 5)],
        ),
    ],
    ids=["gz-sim", "classic"],
)
def test_an_actor_keeps_to_its_script(tmp_path, plugin, loops, places_m):
    """It waits a second, and its second trajectory is written first."""
    back, out = waypoints((0, 2, 5), (2, 0, 7), (4, 0, 5)), waypoints((0, 0, 5), (2, 2, 5))
    (tmp_path / "a.sdf").write_text(f"""<sdf version="1.6"><world name="w"><plugin {plugin}/>
        <actor name="bo"><pose>10 0 0 0 0 0</pose><skin><filename>walk.dae</filename></skin>
        <script><loop>{loops}</loop><delay_start>1</delay_start>
        <trajectory id="1" type="walk">{back}</trajectory>
        <trajectory id="0" type="walk">{out}</trajectory></script></actor></world></sdf>""")
    robots = [{"fidelity": "kinematic", "sensors": NO_IMAGING}]
    scenario = write_scenario(tmp_path, world="a.sdf", robots=robots, step_s=0.01)
    simulation, found_m = headland.Simulation(scenario, topics=[]), []
    for duration_s in (0.9, 1.1, 2, 3.5):
        simulation.advance(duration_s)
        found_m.append([simulation.objects()["bo"][it] for it in ("x_m", "y_m")])
    assert np.array(found_m) == pytest.approx(np.array(places_m), abs=0.02)
