"""The live view, in a browser and through its HTTP calls."""

import json

import pytest
from browser import new_page, screenshot
from playwright.sync_api import expect
from support import NO_IMAGING, headland, run, write_scenario
from viewer import PATIENCE_S, paused_run, viewed

EYE = {"chases": True, "azimuth_rad": 0, "elevation_rad": 0.4, "distance_m": 4}
PICTURE = {"eye": EYE, "size": [160, 90], "is_fine": False}
expect.set_options(timeout=PATIENCE_S * 1000)


@pytest.fixture
def parked(tmp_path):
    """A paused run in which only the page drives."""
    robots = [{"model": "polibot", "sensors": NO_IMAGING}]
    with paused_run(write_scenario(tmp_path, world="flat", duration_s=1e5, robots=robots)) as view:
        yield view


@pytest.fixture
def page():
    with new_page() as page:
        yield page


def moves(frame):
    return frame["speed_mps"] > 0.2


def stands(frame):
    return abs(frame["speed_mps"]) < 0.01 and not frame["status"]["is_driven"]


def looks_from_above(request):
    picture = request.url.endswith("/frame") and json.loads(request.post_data)["picture"]
    return bool(picture) and picture["eye"]["elevation_rad"] > 1 and not picture["eye"]["chases"]


def test_watching_pausing_and_stepping_change_no_byte(tmp_path):
    lidar = "--set=robots.0.sensors.lidar.enabled=true"
    short = ["row_following_loam", lidar, "--duration", 1.5, "--bag"]
    run(*short, tmp_path / "alone")
    with paused_run(*short, tmp_path / "watched") as view:
        assert not view.frame(PICTURE)["status"]["can_reset"]
        for steps in range(1, 13):
            view.call("/act", "step")
            view.call("/drive", {"robot": 0, "forward": 0, "left": 0})
            frame = view.until(lambda it, n=steps: it["status"]["time_s"] == n / 10, PICTURE)
        assert all(frame["pictures"].values())
        view.call("/act", "reset")
        view.call("/act", "resume")
        assert view.process.wait(PATIENCE_S) == 0
    for name in ("bag_0.mcap", "metadata.yaml"):
        assert (tmp_path / "watched" / name).read_bytes() == (
            tmp_path / "alone" / name
        ).read_bytes()


def test_a_run_that_nobody_watches_does_not_wait(tmp_path):
    robots = [{"model": "polibot", "sensors": NO_IMAGING}]
    rates = {"simulation": 1e-6}
    scenario = write_scenario(tmp_path, world="flat", duration_s=1, rates=rates, robots=robots)
    assert run(scenario, "--view")["sim_time_s"] == 1


def test_other_websites_can_neither_read_nor_drive(parked):
    own = f"127.0.0.1:{parked.port}"
    strangers = [
        {"Host": f"example.com:{parked.port}"},
        {"Host": f"localhost.example.com:{parked.port}"},
        {"Host": "example.com", "Origin": "http://example.com"},
        {"Origin": "https://example.com"},
        {"Origin": "null"},
        {"Origin": f"http://{own}.example.com"},
        {"Origin": f"http://127.0.0.1:{parked.port + 1}"},
    ]
    for headers in strangers:
        assert parked.request("GET", "/", **headers)[0] == 403
        assert parked.request("POST", "/frame", '{"robot": 0}', **headers)[0] == 403
        assert parked.request("POST", "/act", '"resume"', **headers)[0] == 403
    # A link or an image on another site makes a GET with no Origin.
    assert parked.request("GET", "/frame")[0] == 404
    assert parked.frame()["status"]["is_paused"]
    assert parked.request("POST", "/act", '"stay"', Origin=f"http://{own}")[0] == 200


def test_bad_calls_and_a_taken_port_do_no_harm(parked):
    for body in ["", "{", '{"robot": -1}', '{"robot": 0, "forward": 1e999, "left": 0}']:
        assert parked.request("POST", "/drive", body)[0] == 400
    parked.call("/drive", {"robot": 7, "forward": 1, "left": 0})
    wild = {"eye": EYE | {"azimuth_rad": 1e300, "distance_m": -1}, "size": [0, 10**9]}
    assert parked.frame(PICTURE | wild)["pictures"]["scene"]
    taken = headland("run", "vineyard", f"--view={parked.port}", status=2)
    assert f"127.0.0.1:{parked.port}" in taken.stderr


def test_a_call_is_answered_however_long_the_last_frame_took(parked):
    parked.call("/act", "resume")
    slow = parked.frame(PICTURE | {"size": [1600, 1200], "is_fine": True})
    assert parked.frame()["status"]["time_s"] > slow["status"]["time_s"]


def test_the_robot_stops_when_the_page_falls_silent(parked):
    parked.call("/act", "resume")
    parked.until(
        lambda it: parked.call("/drive", {"robot": 0, "forward": 1, "left": 0}) or moves(it)
    )
    parked.until(stands)


def test_the_keyboard_drives_until_release_blur_or_close(parked, page):
    page.goto(parked.url)
    page.get_by_role("button", name="Play").click()
    for let_go in (
        lambda: page.keyboard.up("w"),
        lambda: page.evaluate("dispatchEvent(new Event('blur'))"),
        page.close,
    ):
        page.keyboard.up("w")
        page.keyboard.down("w")
        parked.until(moves)
        let_go()
        parked.until(stands)


def test_a_gamepad_drives(parked, page):
    page.add_init_script("window.axes = [0, 0]; navigator.getGamepads = () => [null, {axes}]")
    page.goto(parked.url)
    page.get_by_role("button", name="Play").click()
    page.evaluate("drive(); axes = [-1, -1]")
    parked.until(lambda frame: moves(frame) and frame["yaw_rate_radps"] > 0.05)
    page.evaluate("dispatchEvent(new Event('blur'))")
    parked.until(stands)


def test_the_page_shows_the_run_and_controls_it(page, tmp_path):
    scenario = tmp_path / "<b>rows.yaml"
    robot = {"model": "polibot", "commands": [{"speed_mps": 0.5}]}
    world = {"vineyard": {}, "terrain": {"soil": "sandy_loam"}}
    write_scenario(tmp_path, duration_s=1e5, world=world, robots=[robot]).rename(scenario)
    with paused_run(scenario) as view:
        page.goto(view.url)
        expect(page.locator("#title")).to_contain_text("<b>rows.yaml")
        page.get_by_role("button", name="Step").click()
        expect(page.locator("#time")).to_have_text("0.1 s")
        page.get_by_role("button", name="Play").click()
        view.until(lambda frame: frame["status"]["time_s"] > 3)
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("#state")).to_have_text("Paused")
        assert float(page.inner_text("#speed b")) == pytest.approx(0.5, abs=0.05)
        assert 0 <= float(page.inner_text("#slip b")) < 20
        assert 90 < float(page.inner_text("#battery b")) <= 100
        for name in ("scene", "colour", "depth"):
            expect(page.locator(f"#{name}")).not_to_have_js_property("naturalWidth", 0)
        screenshot(page, "view")

        page.get_by_role("button", name="Orbit").click()
        page.mouse.move(300, 200)
        page.mouse.down()
        with page.expect_request(looks_from_above):
            page.mouse.move(400, 500, steps=3)
        page.mouse.up()
        page.get_by_role("button", name="Reset").click()
        expect(page.locator("#time")).to_have_text("0.0 s")
    expect(page.locator("#state")).to_have_text("The run has ended")


def test_the_node_serves_the_view(tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_LOG_DIR", str(tmp_path))
    with viewed(
        "native_node", "--ros-args", "-p", "view:=true", "-p", "start_paused:=true"
    ) as view:
        assert view.frame()["status"]["is_paused"]
        view.call("/act", "resume")
        # Nothing subscribes to the cameras, so they render only because the page watches.
        view.until(lambda it: all(it["pictures"].values()) and it["status"]["time_s"] > 0, PICTURE)
        view.call("/act", "pause")
        view.call("/act", "reset")
        view.call("/act", "step")
        view.until(lambda frame: frame["status"]["time_s"] == 0.1)
