"""Writes a cloud or a world of a given size, or times Open3D on a cloud."""

import importlib
import json
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

POINTS_PER_M2 = 1000


def height(x: Any, y: Any) -> Any:
    return 0.3 * np.sin(x) * np.cos(0.7 * y)


def write_cloud(path: Path, count: int) -> None:
    random = np.random.default_rng(1)
    x, y = random.uniform(0, (count / POINTS_PER_M2) ** 0.5, (2, count))
    rows = np.zeros(count, [("position", "<f4", 3), ("colour", "u1", 3)])
    rows["position"] = np.c_[x, y, height(x, y) + random.normal(0, 0.003, count)]
    rows["colour"] = np.c_[x * 40, y * 40, x + y] % 256
    header = ["ply", "format binary_little_endian 1.0", f"element vertex {count}"]
    header += [f"property float {name}" for name in "xyz"]
    header += [f"property uchar {name}" for name in ("red", "green", "blue")]
    path.write_bytes("\n".join([*header, "end_header\n"]).encode() + rows.tobytes())


def write_world(path: Path, triangles: int) -> None:
    side = round((triangles / 2) ** 0.5) + 1
    x, y = (axis.ravel() * 0.1 - side * 0.05 for axis in np.indices((side, side)))
    first = (np.arange(side * side).reshape(side, side)[:-1, :-1] + 1).ravel()
    with path.with_suffix(".obj").open("w") as mesh:
        np.savetxt(mesh, np.c_[x, y, height(x, y)], fmt="v %.3f %.3f %.3f")
        np.savetxt(mesh, np.c_[first, first + side, first + side + 1], fmt="f %d %d %d")
        np.savetxt(mesh, np.c_[first, first + side + 1, first + 1], fmt="f %d %d %d")
    shape = f"<geometry><mesh><uri>{path.stem}.obj</uri></mesh></geometry>"
    link = f"<link name='l'><visual>{shape}</visual><collision>{shape}</collision></link>"
    path.write_text(f"<sdf><world><model name='m'>{link}</model></world></sdf>")


def time_open3d(path: Path, spacing_m: float) -> None:
    """Normals and ball pivoting on about as many points as ours, with the same radii."""
    open3d = importlib.import_module("open3d")
    start, cpu_start = time.perf_counter(), time.process_time()
    cloud = open3d.io.read_point_cloud(str(path)).voxel_down_sample(1.5 * spacing_m)
    cloud.estimate_normals(open3d.geometry.KDTreeSearchParamRadius(2.5 * spacing_m))
    cloud.orient_normals_to_align_with_direction()
    radii = open3d.utility.DoubleVector([radius * spacing_m for radius in (1.25, 2, 3.5)])
    open3d.geometry.TriangleMesh.create_from_point_cloud_ball_pivoting(cloud, radii)
    result = {"wall_s": time.perf_counter() - start, "cpu_s": time.process_time() - cpu_start}
    print(json.dumps({**result, "samples": len(cloud.points), "version": open3d.__version__}))


if __name__ == "__main__":
    job, path, size = sys.argv[1:]
    if job == "open3d":
        time_open3d(Path(path), float(size))
    else:
        {"cloud": write_cloud, "world": write_world}[job](Path(path), int(size))
