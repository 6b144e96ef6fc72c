"""Goals, routes and areas are judged from the truth, and decide the exit status."""

import json
import math
import re
import shlex
import subprocess
import sys
from xml.etree import ElementTree

import pyproj
import pytest
from browser import new_page, screenshot
from launch_plan import Plan
from playwright.sync_api import expect
from ros_client import BOTH_NODES
from support import NO_IMAGING, ROOT, headland, read_bag, run, write_scenario
from viewer import paused_run

QUICK = {"step_s": 0.01, "rates": {"transforms": 0}}
FIELD_M = [[0, -2], [10, -2], [10, 2], [0, 2]]


def straight(folder, world=None, duration_s=20, keys=None, **robot):
    """A robot that is told to drive east from the origin, at 0.5 m/s."""
    usual = {"fidelity": "kinematic", "sensors": NO_IMAGING, "pose": {}}
    robots = [usual | {"commands": [{"speed_mps": 0.5}]} | robot]
    world = {"base": "flat"} | (world or {})
    return write_scenario(
        folder, world=world, robots=robots, duration_s=duration_s, **QUICK | (keys or {})
    )


def figures(scenario, *options):
    return run(scenario, *options)["robots"][0]["figures"]


def cases(path):
    """Each case's name, and the text of its failure."""
    root = ElementTree.parse(path).getroot()
    found = {it.get("name"): it.findtext("failure") for it in root.iter("testcase")}
    failures = sum(text is not None for text in found.values())
    assert (root.get("tests"), root.get("failures")) == (str(len(found)), str(failures))
    return found


def test_the_figures_are_those_of_geometry_in_a_run_and_in_its_bag(tmp_path):
    """The route leaves the robot's line at 1 in 20, and the robot crosses a field and a ditch."""
    ditch = {"polygon_m": [[4, 0.3], [5, 0.3], [5, 3], [4, 3]]}
    beside = {"polygon_m": [[7, 0.6], [8, 0.6], [8, 3], [7, 3]]}
    field = {"polygon_m": FIELD_M, "holes_m": [[[2, -1.5], [4, -1.5], [4, 0.5], [2, 0.5]]]}
    route = {"points_m": [[0, 0], [20, 1]]}
    world = {"field": field, "keep_out": [ditch, beside]}
    scenario = straight(tmp_path, world, route=route, working_width_m=1)
    found = figures(scenario, "--bag", tmp_path / "bag")
    x_m, sine = found["x_m"], math.sin(math.atan(1 / 20))
    expected = {
        "cross_track_max_m": x_m * sine,
        "cross_track_rms_m": x_m * sine / math.sqrt(3),
        "route_progress": x_m * (1 - sine**2) / 20,
        "goal_distance_m": math.hypot(20 - x_m, 1),
        "coverage": (x_m - 2) / 36,
        "keep_out_entries": 1,
        "arrived": 0,
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.01)
    page = tmp_path / "page.html"
    report = json.loads(headland("report", tmp_path / "bag", "--json", "-o", page).stdout)
    reported = {name: report["runs"][0]["figures"][name] for name in expected}
    assert reported == pytest.approx({name: found[name] for name in expected}, rel=0.003)
    [(_, path)] = read_bag(tmp_path / "bag", "/scenario/route")["/scenario/route"]
    assert [(it.pose.position.x, it.pose.position.y) for it in path.poses[::81]] == [
        (0, 0),
        (20, 1),
    ]
    with new_page() as browser:
        browser.goto(page.as_uri())
        shown = [browser.locator(f".map .{it}").count() for it in ("route", "goal", "keep-out")]
        assert shown == [1, 1, 2]
        assert browser.locator("#mission figure", has_text="Cross-track").count() == 1


def test_standing_does_not_improve_the_error_and_a_loop_is_not_done_at_its_start(tmp_path):
    route = {"points_m": [[0, 0.3], [9, 0.3], [9, 5], [0, 5], [0, 0.3]]}
    commands = [{"speed_mps": 0.5}, {"at_s": 4}]
    found = figures(straight(tmp_path, route=route, commands=commands))
    assert (found["cross_track_rms_m"], found["arrived"]) == (pytest.approx(0.3), 0)


def test_a_missed_requirement_says_when_and_where_and_its_command_repeats_it(tmp_path):
    world = {"keep_out": [{"polygon_m": [[4, -1], [5, -1], [5, 1], [4, 1]]}]}
    keys = {"require": ["keep_out_entries == 0", "collisions == 0"]}
    scenario, junit = straight(tmp_path, world, 12, keys), tmp_path / "new" / "results.xml"
    options = ["--seed", 4, "--require", "distance_m>9", "--junit", junit, "--json"]
    result = headland("run", scenario, *options, status=1)
    assert json.loads(result.stdout)["passed"] is False
    found = cases(junit)
    assert [name for name in found if found[name]] == ["keep_out_entries == 0", "distance_m > 9"]
    told = r"it is 1, and went wrong at (.*) s, at x = (.*) m, y = -?0.00 m"
    time_s, x_m = map(float, re.search(told, found["keep_out_entries == 0"]).groups())
    assert 3.2 < x_m < 3.6, "its nose enters first"
    assert time_s == pytest.approx(x_m / 0.5, abs=0.5)
    assert "never met; the run ended at 12.00 s" in found["distance_m > 9"]
    command = shlex.split(result.stderr.splitlines()[-1].partition(": headland ")[2])
    assert headland(*command, status=1).stderr == result.stderr


def test_a_run_ends_at_its_goal_and_its_bag_is_whole(tmp_path):
    keys = {"end_at_goal": True, "require": "arrived == 1"}
    world = {"poses": {"gate": {"x_m": 3}}}
    scenario = straight(tmp_path, world, 60, keys, goal={"pose": "gate", "tolerance_m": 0.2})
    result = run(scenario, "--bag", tmp_path / "bag")
    assert result["robots"][0]["pose"]["x_m"] == pytest.approx(2.8, abs=0.01)
    assert result["passed"]
    junit = tmp_path / "results.xml"
    headland("report", tmp_path / "bag", "--require", "arrived==1", "--junit", junit)
    assert cases(junit) == {"arrived == 1": None}


def test_a_pilot_that_is_misled_has_not_arrived(tmp_path):
    faults = [{"at_s": 0, "sensor": "gnss", "kind": "jump", "jump_m": [0, 2, 0]}]
    pilot = {"route": {"points_m": [[0, 0], [5, 0]], "looks_ahead": False}}
    result = run(straight(tmp_path, None, 40, {"faults": faults}, commands=[], pilot=pilot))
    assert result["robots"][0]["figures"]["arrived"] == 0
    assert re.search(r"says that it has arrived, but is (1.9|2.0)\d m", result["warnings"][-1])


def test_a_run_that_is_cut_short_passes_nothing(tmp_path):
    world = {"objects": [{"box_m": [1, 1, 1], "pose": {"x_m": 2}}]}
    keys = {"require": ["overturned == 0"], "fail_on_collision": True}
    headland("run", straight(tmp_path, world, 9, keys), "--junit", tmp_path / "r.xml", status=1)
    assert all("object 0" in text for text in cases(tmp_path / "r.xml").values())


def test_a_requirement_binds_every_robot_or_the_one_that_it_names_in_sweeps_too(tmp_path):
    usual = {"fidelity": "kinematic", "sensors": NO_IMAGING}
    robots = [usual | {"name": "a", "commands": [{"speed_mps": 0.5}]}, usual | {"name": "b"}]
    keys = {"world": "flat", "robots": robots, "duration_s": 3, "require": ["a.distance_m > 1"]}
    scenario = write_scenario(tmp_path, **keys | QUICK)
    headland("run", scenario, "--require", "robots.1.distance_m < 0.1")
    said = headland("run", scenario, "--require", "distance_m > 1", status=1).stderr
    assert ("b fails" in said, "a fails" in said) == (True, False)
    sweep = tmp_path / "sweep.yaml"
    sweep.write_text("scenario: scenario.yaml\ngrid: {robots.0.commands.0.speed_mps: [0.2, 0.5]}")
    headland("sweep", sweep, "-o", tmp_path / "out", "--junit", tmp_path / "r.xml", status=1)
    found = cases(tmp_path / "r.xml")
    assert list(found) == ["enough runs pass", "run 0"]
    assert "headland run scenario.yaml" in found["run 0"]


def test_a_resumed_route_gives_the_same_result(tmp_path):
    options = [f"--set=robots.0.sensors={json.dumps(NO_IMAGING)}", "--set=step_s=0.005"]
    options += ["--set=robots.0.pilot.route.points_m=[[0,0],[0,3],[2,3]]"]
    start = ["--duration=8", "--set=require=[]", "--snapshot", tmp_path / "half"]
    run("route", *options, *start)
    assert figures("route", *options, "--resume", tmp_path / "half") == figures("route", *options)


def lon_lat(points_m):
    place = pyproj.Proj(proj="aeqd", lat_0=44.5, lon_0=11.4, ellps="WGS84")
    return [list(place(x_m, y_m, inverse=True)) for x_m, y_m in points_m]


def kml(shape, points):
    text = "\n".join(f"{lon}, {lat},0" for lon, lat in points)
    return f"<kml><Placemark><{shape}><coordinates>{text}</coordinates></{shape}></Placemark></kml>"


def feature(kind, coordinates, **properties):
    geometry = {"type": kind, "coordinates": coordinates}
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def collection(*features, **members):
    return json.dumps({"type": "FeatureCollection", "features": features, **members})


LINE_M = [[0, 0], [80, 0], [80, 30]]
LINE = lon_lat(LINE_M)
TO_UTM = pyproj.Transformer.from_crs(4326, 32632, always_xy=True).transform
UTM = {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::32632"}}
TRACK = "".join(f"<gx:coord>{lon} {lat} 12</gx:coord>" for lon, lat in LINE)


@pytest.mark.parametrize(
    "text",
    [
        json.dumps({"type": "LineString", "coordinates": LINE}),
        collection(*(feature("Point", it) for it in LINE)),
        collection(feature("MultiLineString", [LINE[:2], LINE[1:]]), feature("Point", LINE[0])),
        collection(feature("LineString", [TO_UTM(*it) for it in LINE]), crs=UTM),
        kml("LineString", LINE),
        f"<kml><Placemark><gx:Track>{TRACK}</gx:Track></Placemark></kml>",
    ],
    ids=["line", "points", "parts", "utm", "kml", "track"],
)
def test_a_routes_file_is_placed_as_pyproj_places_it(tmp_path, text):
    (tmp_path / "route.txt").write_text(text)
    origin = {"origin": {"latitude_deg": 44.5, "longitude_deg": 11.4, "heading_deg": 90}}
    run(straight(tmp_path, origin, 0.1, route={"file": "route.txt"}), "--bag", tmp_path / "bag")
    [(_, shown)] = read_bag(tmp_path / "bag", "/scenario/mission")["/scenario/mission"]
    east_north_m = [it for point in shown.markers[0].points for it in (-point.y, point.x)]
    assert east_north_m == pytest.approx([it for point in LINE_M for it in point], abs=0.005)


def test_check_says_what_is_to_be_judged(tmp_path):
    (tmp_path / "route.kml").write_text(kml("LineString", LINE))
    [line] = json.loads(headland("check", tmp_path / "route.kml", "--json").stdout)["features"]
    assert (line["kind"], line["points"]) == ("line", [len(LINE_M)])
    found = json.loads(headland("check", "coverage", "--json").stdout)
    assert found["world"]["field_m2"] == pytest.approx(30 * 12 + 16 * 12 - 12.5)
    assert found["world"]["keep_out_m2"] == pytest.approx([12.5])
    assert "coverage > 0.97" in found["require"]


def test_without_an_origin_the_world_lies_where_its_field_or_route_does(tmp_path):
    (tmp_path / "route.kml").write_text(kml("LineString", LINE))
    (tmp_path / "field.kml").write_text(kml("LinearRing", lon_lat([[0, 0], [300, 0], [300, 30]])))
    for world, centre_m in [({}, [40, 15]), ({"field": {"file": "field.kml"}}, [150, 15])]:
        scenario = straight(tmp_path, world, 0.1, route={"file": "route.kml"}, pose=None)
        origin = json.loads(headland("check", scenario, "--json").stdout)["world"]["origin"]
        place = [origin["longitude_deg"], origin["latitude_deg"]]
        assert place == pytest.approx(lon_lat([centre_m])[0], abs=1e-7)
        found = figures(scenario)
        assert [found["x_m"], found["y_m"]] == pytest.approx([-it for it in centre_m], abs=0.05)
        assert found["off_terrain"] == 0


ROWS = collection(*(feature("LineString", lon_lat([[0, y], [9, y]]), name=y) for y in (0, 3)))
SWAPPED = json.dumps({"type": "LineString", "coordinates": [it[::-1] for it in LINE]})


@pytest.mark.parametrize(
    ("text", "change", "cause"),
    [
        (ROWS, "robots.0.route={file: a.json}", "pick one by its `name` (0, 3)"),
        (ROWS, "robots.0.route={file: a.json, name: 4}", "has no feature `4`"),
        (ROWS, "world.field={file: a.json}", "has no polygon"),
        (SWAPPED, "robots.0.route={file: a.json}", "each longitude before its latitude"),
        ('{"type":\n"Point",}', "world.field={file: a.json}", "a.json:2: is neither KML nor"),
        (kml("Point", [("11,4", "44,5")]), "world.field={file: a.json}", "with decimal points"),
        ("", "world.field={polygon_m: [[0,0],[4,4],[4,0],[0,4]]}", "cross at x = 2.00 m"),
        ("", "robots.0.route={points_m: [[1, 1], [1, 1]]}", "two points that are apart"),
        ("", "robots.0.goal={x_m: 3}", "`x_m` and `y_m`"),
        ("", "robots.0.goal={x_m: 300, y_m: 0}", "off the terrain"),
        ("", "robots.0.working_width_m=2", "no `world.field`"),
        ("", "robots.0.pilot={coverage: {}}", "it needs a `world.field`"),
        ("", "robots.0.pilot={route: {}}", "give it a `file` or `points_m`"),
        ("", "end_at_goal=true", "no robot has a `goal`"),
        ("", "require=[colisions == 0]", "there is no figure `colisions`"),
        ("", "require=[gaps == 0]", "only a bag has `gaps`"),
        ("", "require=[bob.arrived == 1]", "there is no robot `bob`"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(tmp_path, monkeypatch, text, change, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.json").write_text(text)
    origin = {"origin": {"latitude_deg": 44.5, "longitude_deg": 11.4}}
    scenario = straight(tmp_path, origin, commands=[])
    assert cause in headland("run", scenario, "--set", change, status=2).stderr


def test_only_earlier_results_are_replaced(tmp_path):
    scenario = straight(tmp_path, duration_s=0.1)
    for _ in range(2):
        headland("run", scenario, "--junit", tmp_path / "r.xml")
    assert "no JUnit results" in headland("run", scenario, "--junit", scenario, status=2).stderr


@BOTH_NODES
@pytest.mark.parametrize(("requirement", "status"), [("distance_m > 0.2", 0), ("x_m < 0.2", 1)])
def test_a_node_ends_with_the_verdict(client, tmp_path, requirement, status):
    scenario = straight(tmp_path, None, 1, {"require": ["collisions == 0"]})
    plan = Plan("sim.launch.py", require=f"x_m > 0, {requirement}", junit=str(tmp_path / "r.xml"))
    node = client.start(plan.nodes["native_node"].given() | {"options": str(scenario)})
    assert node.wait() == status
    assert {"collisions == 0", "x_m > 0"} < set(cases(tmp_path / "r.xml"))
    assert (cases(tmp_path / "r.xml")[requirement] is None) == (status == 0)
    assert f"polibot {'fails' if status else 'meets'} {requirement}" in node.output()


def test_a_node_that_is_stopped_before_its_end_has_not_passed(client, tmp_path):
    scenario = straight(tmp_path, None, 1000, {"require": ["collisions == 0"]})
    node = client.start({"options": str(scenario)})
    client.listen("/clock")
    client.latest("/clock")
    assert node.interrupt() == 1
    assert "before its end" in node.output()


def test_the_example_that_users_copy_passes():
    example = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "examples/stack_test"]
    result = subprocess.run(example, cwd=ROOT, capture_output=True, text=True)
    assert "1 passed" in result.stdout, result.stdout


def test_the_live_view_shows_the_route_and_the_error(tmp_path):
    route = {"points_m": [[0, -0.25], [4, -0.25], [6, 3]]}
    scenario = straight(tmp_path, {"field": {"polygon_m": FIELD_M}}, 1e4, route=route)
    with paused_run(scenario) as view, new_page() as page:
        page.goto(view.url)
        page.click("#step")
        expect(page.locator("#off")).to_have_text("25 cm left of it", timeout=60_000)
        expect(page.locator("#plan")).to_be_visible()
        screenshot(page, "view_route")
