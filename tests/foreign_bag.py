"""Bags as another robot's recorder would leave them, written by `rosbags`."""

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

STORE = get_typestore(Stores.ROS2_JAZZY)
STORE.register(get_types_from_msg("float64 litres", "sprayer_msgs/msg/Tank"))
EPOCH_NS = 1_750_000_000_123_456_789
XYZ = [{"name": name, "offset": 4 * at, "datatype": 7} for at, name in enumerate("xyz")]


def message(type_name, **fields):
    """A message with these fields and zeros for the rest. A dictionary fills a nested one."""
    package, *_, name = type_name.split("/")
    type_name = f"{package}/msg/{name}"
    values = {
        field: value_of(kind.name, detail, fields.pop(field, None))
        for field, (kind, detail) in STORE.fielddefs[type_name][1]
    }
    assert not fields
    return STORE.types[type_name](**values)


def value_of(kind, detail, given):
    if kind == "NAME":
        return message(detail, **(given or {}))
    if kind == "BASE":
        return given if given is not None else "" if detail[0] == "string" else 0
    (item_kind, item), length = detail
    items = given if given is not None else [0] * (length if kind == "ARRAY" else 0)
    if item_kind.name == "NAME" or item[0] == "string":
        return [value_of(item_kind.name, item, it) for it in items]
    return np.array(items, dtype=item[0])


def header(time_s, frame=""):
    sec, nanosec = divmod(EPOCH_NS + round(time_s * 1e9), 10**9)
    return {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame}


def cloud(fields, points, time_s=0, frame=""):
    data = np.ascontiguousarray(points).view("u1").ravel()
    sizes = {"width": len(points), "point_step": len(data) // len(points), "row_step": len(data)}
    head = header(time_s, frame)
    return message(
        "sensor_msgs/PointCloud2", header=head, fields=fields, data=data, height=1, **sizes
    )


def write_bag(path, records, storage="MCAP", compression=None):
    """Each record is a time in seconds from the start, a topic and a message."""
    writer = Writer(path, version=9, storage_plugin=StoragePlugin[storage])
    if compression:
        writer.set_compression(CompressionMode[compression], CompressionFormat.ZSTD)
    connections = {}
    with writer:
        for time_s, topic, it in sorted(records, key=lambda record: record[0]):
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, it.__msgtype__, typestore=STORE)
            cdr = STORE.serialize_cdr(it, it.__msgtype__)
            writer.write(connections[topic], EPOCH_NS + round(time_s * 1e9), cdr)
    return path
