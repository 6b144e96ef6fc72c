"""A real lidar odometry runs on a recorded bag, and evo scores it against the truth."""

import numpy as np
from evo.core import metrics, sync
from evo.core.trajectory import PoseTrajectory3D
from kiss_icp.config import KISSConfig
from kiss_icp.datasets.rosbag import RosbagDataset
from kiss_icp.kiss_icp import KissICP
from support import nanos, read_bag, run, write_scenario
from topics import TRUTH

CLOUD = "/sensors/lidar/points"
SWEEP_S = 0.1
# Up the first alley, round the end of a row, and back down the next alley but one.
SCENARIO = {
    "duration_s": 52,
    "rates": {"transforms": 0, "controllers": 50, "clock": 100},
    "world": {
        "vineyard": {"vines_per_row": 16, "bearing_deg": 90},
        "terrain": {"roughness_m": 0.01},
    },
    "robots": [
        {
            "model": "cnrbot",
            "pose": {"x_m": -2, "y_m": -1.25, "yaw_deg": 0},
            "sensors": {"camera": {"enabled": False}, "lidar": {"enabled": True}},
            "commands": [
                {"at_s": 0, "speed_mps": 0.8},
                {"at_s": 23, "speed_mps": 0.8, "yaw_rate_radps": -0.32},
                {"at_s": 32.8, "speed_mps": 0.8},
            ],
        }
    ],
}


def true_path(bag):
    """The lidar's poses, from the true odometry and the static transforms."""
    messages = read_bag(bag, TRUTH, "/tf_static")
    links = {t.child_frame_id: t for _, m in messages["/tf_static"] for t in m.transforms}
    path = trajectory(
        [
            (m.header.stamp, m.pose.pose.position, m.pose.pose.orientation)
            for _, m in messages[TRUTH]
        ]
    )
    frame, base_from_lidar = "velodyne", np.eye(4)
    while frame != "base_link":
        link = links[frame]
        step = trajectory(
            [(link.header.stamp, link.transform.translation, link.transform.rotation)]
        )
        frame, base_from_lidar = link.header.frame_id, step.poses_se3[0] @ base_from_lidar
    path.transform(base_from_lidar, right_mul=True)
    return path


def trajectory(samples):
    return PoseTrajectory3D(
        np.array([[p.x, p.y, p.z] for _, p, _ in samples]),
        np.array([[q.w, q.x, q.y, q.z] for _, _, q in samples]),
        np.array([nanos(stamp) / 1e9 for stamp, _, _ in samples]),
    )


def estimated_path(bag):
    config = KISSConfig()
    config.data.deskew, config.data.min_range, config.data.max_range = True, 1.0, 30.0
    config.mapping.voxel_size, config.registration.max_num_threads = 0.4, 1
    odometry, clouds = KissICP(config), RosbagDataset(bag, CLOUD)
    poses = []
    for index in range(len(clouds)):
        points, times = clouds[index]
        assert np.ptp(times) > 0.9 * SWEEP_S
        # The rings on bare ground travel with the robot, and point-to-point ICP locks on to them.
        is_raised = points[:, 2] > -0.8
        odometry.register_frame(points[is_raised], times[is_raised])
        poses.append(odometry.last_pose)
    # KISS-ICP gives the pose at the end of each sweep, and the stamp is at its start.
    stamps = [nanos(m.header.stamp) / 1e9 + SWEEP_S for _, m in read_bag(bag, CLOUD)[CLOUD]]
    return PoseTrajectory3D(poses_se3=poses, timestamps=np.array(stamps))


def test_drift_is_under_two_percent(tmp_path):
    bag = tmp_path / "bag"
    summary = run(write_scenario(tmp_path, **SCENARIO), "--bag", bag)
    assert summary["robots"][0]["collisions"] == 0
    truth, estimate = sync.associate_trajectories(true_path(bag), estimated_path(bag))
    estimate.align_origin(truth)
    error = metrics.APE(metrics.PoseRelation.translation_part)
    error.process_data((truth, estimate))
    worst_m = error.get_statistic(metrics.StatisticsType.max)
    print(f"{worst_m:.3f} m at worst over {truth.path_length:.1f} m")
    assert truth.path_length > 40
    assert worst_m < 0.02 * 40
