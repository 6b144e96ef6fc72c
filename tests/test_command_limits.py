"""The limits under "Commands and Python" in docs/limits.md, under the same caps as the rest."""

import contextlib
import http.client
import json
import socket
from pathlib import Path

import numpy as np
import pytest
from foreign_bag import XYZ, cloud, header, message, write_bag
from support import assert_refused, headland
from viewer import paused_run

LOG = "time_s,x_m,y_m,yaw_rad,speed_mps,yaw_rate_radps\n"


@pytest.fixture(autouse=True)
def _in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "place", "limit"),
    [
        ("run flat --threads 1025", "--threads", 1024),
        ("sweep s.yaml -o out --jobs 1025", "--jobs", 1024),
        (
            "map flat -o m.yaml --resolution 0.00707 --set world.terrain.size_m=[100,100]",
            "map",
            2e8,
        ),
        ("mesh c.xyz -o m.glb --spacing 0.00099", "spacing", 0.001),
        ("mesh c.xyz -o m.glb --spacing 100.1", "spacing", 100),
    ],
)
def test_an_option_just_past_its_limit_is_refused(command, place, limit):
    Path("c.xyz").write_text("0 0 0\n1 0 0\n0 1 0\n")
    assert_refused(command.split(), place, limit)


@pytest.mark.parametrize(
    ("parts", "place", "limit"),
    [
        ([(LOG, 1), ("0\n", 10**7)], "l.csv: ", 10**7),
        ([(LOG, 1), ("0", 2**20 + 1)], "l.csv:2: ", 1),
        ([(LOG + '"0', 1), ("\n0", 11), ('"', 1)], "l.csv:2: ", 10),
        ([("title\n", 100), (LOG, 1)], "l.csv: ", 100),
        ([(LOG + "1.001e11,0,0,0,0,0", 1)], "l.csv:2: ", 1e11),
        ([(LOG + "0,1.001e8,0,0,0,0", 1)], "l.csv:2: ", 1e8),
        ([(LOG + "0,0,0,1.001e6,0,0", 1)], "l.csv:2: ", 1e6),
    ],
)
def test_a_log_just_past_a_limit_is_refused(parts, place, limit):
    Path("l.csv").write_text("".join(text * count for text, count in parts))
    assert_refused(["calibrate", "polibot", "l.csv"], place, limit)


def sweep(**keys):
    Path("s.yaml").write_text(json.dumps({"scenario": "flat", **keys}))
    return ["sweep", "s.yaml", "-o", "out"]


def test_a_sweep_just_past_a_limit_is_refused():
    assert_refused(sweep(samples=10**8 + 1), "s.yaml", 10**8)
    values = {"from": 0, "to": 100_000, "step": 1}
    assert_refused(sweep(grid={"robots.0.payload_kg": values}), "s.yaml", 100_000)


def test_a_sweeps_draw_that_never_falls_within_its_bounds_is_given_up():
    far = {"normal": {"mean": 0, "sd": 1, "min": 50}}
    assert_refused(sweep(samples=1, vary={"robots.0.payload_kg": far}), "s.yaml", 100_000)


def test_an_exported_cloud_with_too_many_values_is_left_out():
    def with_values(count):
        fields = [{"name": "a", "datatype": 2}, {"name": "b", "datatype": 2, "count": count - 1}]
        return cloud(fields, np.zeros((1, count), "u1"))

    write_bag(Path("bag"), [(0, "/c", with_values(65_536)), (1, "/c", with_values(65_537))])
    said = headland("export", "bag", "-o", "c.pcd").stderr
    assert "1 messages of /c are left out: a point has over 65536 values" in said
    assert b"COUNT 1 65535" in Path("c.pcd").read_bytes()


def test_a_scans_frames_that_are_too_deep_or_in_a_loop_are_left_out():
    def link(parent, child):
        transform = {"rotation": {"w": 1}}
        return {"header": header(0, parent), "child_frame_id": child, "transform": transform}

    links = [link(f"f{it}", f"f{it + 1}") for it in range(201)] + [link("a", "b"), link("b", "a")]
    records = [(0, "/tf_static", message("tf2_msgs/TFMessage", transforms=links))]
    for height, frame in enumerate(["f200", "f201", "a"]):
        points = np.array([(x, y, height) for x in range(1, 11) for y in range(10)], "f4")
        records.append((1, "/c", cloud(XYZ, points, 1, frame)))
    write_bag(Path("bag"), records)
    result = json.loads(headland("mesh", "bag", "-o", "m.glb", "--json").stdout)
    assert result["points"] == 100
    assert [it.split("`")[1] for it in result["warnings"] if "over 200" in it] == ["f201", "a"]


def test_too_long_a_request_or_one_connection_too_many_is_closed():
    def is_answered(connection, headers=b"", body=b""):
        head = b"GET / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n" % len(body)
        with contextlib.suppress(ConnectionError):
            connection.sendall(head + headers + b"\r\n" + body)
            response = http.client.HTTPResponse(connection)
            response.begin()
            return bool(response.read())
        return False

    with paused_run("flat") as view, contextlib.ExitStack() as stack:

        def connect():
            return stack.enter_context(socket.create_connection(("127.0.0.1", view.port), 60))

        held = [connect() for _ in range(65)]
        assert [is_answered(it) for it in held] == [True] * 64 + [False]
        assert is_answered(held[0], b"a: b\r\n" * 62, b"x" * 4096)
        assert not is_answered(held[1], b"a: b\r\n" * 63)
        assert not is_answered(held[2], body=b"x" * 4097)
        assert not is_answered(held[3], b"a: " + b"b" * 32_768 + b"\r\n")
        assert is_answered(held[4], b"a: " + b"b" * 32_000 + b"\r\n")
