"""Exports a topic with `rosbags`, as a user's own script would, and prints the time as JSON."""

import csv
import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from PIL import Image
from rosbags.highlevel import AnyReader

Messages = Iterator[tuple[int, Any]]


def messages(bag: Path, topic: str, end_s: float) -> Messages:
    with AnyReader([bag]) as reader:
        wanted = [it for it in reader.connections if it.topic == topic]
        stop = reader.start_time + round(end_s * 1e9) + 1
        for connection, nanos, data in reader.messages(wanted, stop=stop):
            yield nanos, reader.deserialize(data, connection.msgtype)


def write_csv(found: Messages, folder: Path) -> None:
    with (folder / "out.csv").open("w", newline="") as file:
        writer = csv.writer(file)
        for nanos, imu in found:
            stamp, q = imu.header.stamp, imu.orientation
            w, a = imu.angular_velocity, imu.linear_acceleration
            row = [nanos / 1e9, stamp.sec + stamp.nanosec / 1e9, imu.header.frame_id]
            row += [q.x, q.y, q.z, q.w, *imu.orientation_covariance.tolist()]
            row += [w.x, w.y, w.z, *imu.angular_velocity_covariance.tolist()]
            writer.writerow([*row, a.x, a.y, a.z, *imu.linear_acceleration_covariance.tolist()])


def write_tum(found: Messages, folder: Path) -> None:
    with (folder / "out.tum").open("w") as file:
        for _, it in found:
            stamp, p, q = it.header.stamp, it.pose.pose.position, it.pose.pose.orientation
            print(stamp.sec + stamp.nanosec / 1e9, p.x, p.y, p.z, q.x, q.y, q.z, q.w, file=file)


def write_pcd(found: Messages, folder: Path) -> None:
    for index, (_, cloud) in enumerate(found):
        head = (
            "VERSION 0.7\nFIELDS x y z intensity ring time\nSIZE 4 4 4 4 2 4\nTYPE F F F F U F\n"
            f"WIDTH {cloud.width}\nHEIGHT 1\nPOINTS {cloud.width}\nDATA binary\n"
        )
        (folder / f"{index}.pcd").write_bytes(head.encode() + cloud.data.tobytes())


def write_png(found: Messages, folder: Path) -> None:
    for index, (_, image) in enumerate(found):
        picture = Image.frombytes("RGB", (image.width, image.height), image.data.tobytes())
        picture.save(folder / f"{index}.png", compress_level=1)


WRITERS = {"csv": write_csv, "tum": write_tum, "pcd": write_pcd, "png": write_png}

if __name__ == "__main__":
    ending, bag, topic, end_s, folder = sys.argv[1:]
    # The first reading also loads modules, which is no part of the export.
    WRITERS[ending](messages(Path(bag), topic, 0.2), Path(folder))
    start, cpu_start = time.perf_counter(), time.process_time()
    WRITERS[ending](messages(Path(bag), topic, float(end_s)), Path(folder))
    result = {"wall_s": time.perf_counter() - start, "cpu_s": time.process_time() - cpu_start}
    print(json.dumps(result))
