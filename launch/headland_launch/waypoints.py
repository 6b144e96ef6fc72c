"""A file of GPS waypoints, in the format of Nav2's tutorial."""

import itertools
import math
from typing import Any, NamedTuple

from .simulator import read_yaml

METRES_PER_DEGREE = 111_320
LIMITS = {"latitude": 90, "longitude": 180, "yaw": 7}


class Waypoint(NamedTuple):
    latitude: float
    longitude: float
    # Radians, anticlockwise from east.
    yaw: float = math.nan


def read(file: str) -> list[Waypoint]:
    entries = read_yaml(file).get("waypoints")
    if not isinstance(entries, list) or not entries:
        raise ValueError(f"{file} must have a list `waypoints`, each with latitude and longitude")
    return [waypoint(it, f"{file}: waypoint {count}") for count, it in enumerate(entries, 1)]


def with_yaws(start: Waypoint, points: list[Waypoint]) -> list[Waypoint]:
    """One without a yaw faces along the longer of its two legs, so turns keep to the headlands."""
    legs = itertools.pairwise([*legs_m([start, *points]), (0.0, 0.0)])
    longer = (max(pair, key=lambda leg: math.hypot(*leg)) for pair in legs)
    return [
        point._replace(yaw=math.atan2(north_m, east_m)) if math.isnan(point.yaw) else point
        for point, (east_m, north_m) in zip(points, longer, strict=True)
    ]


def waypoint(entry: Any, place: str) -> Waypoint:
    if not isinstance(entry, dict) or not {"latitude", "longitude"} <= set(entry) <= set(LIMITS):
        raise ValueError(f"{place} must have a latitude and a longitude, and may have a yaw")
    for key, value in entry.items():
        if type(value) not in (int, float) or not abs(value) <= LIMITS[key]:
            unit = "radians" if key == "yaw" else "degrees"
            raise ValueError(f"{place}: {key} must be within ±{LIMITS[key]} {unit}, not {value!r}")
    return Waypoint(**{key: float(value) for key, value in entry.items()})


def legs_m(points: list[Waypoint]) -> list[tuple[float, float]]:
    """East and north from each to the next, to within a percent."""
    return [
        (
            math.remainder(end.longitude - start.longitude, 360)
            * METRES_PER_DEGREE
            * math.cos(math.radians(start.latitude)),
            (end.latitude - start.latitude) * METRES_PER_DEGREE,
        )
        for start, end in itertools.pairwise(points)
    ]
