"""What each topic should be, written apart from the simulator's own table."""

from typing import NamedTuple


class Topic(NamedTuple):
    native: str
    drivers: str | None
    type: str
    rate_hz: float | None
    frame: str | None

    def name(self, style):
        return "/" + (self.drivers if style == "drivers" and self.drivers else self.native)

    @property
    def type_name(self):
        return self.type.replace("/", "/msg/")


IDEAL = "sensors/inertial_navigation_system"
MONO, DEPTH = "sensors/camera/mono/image", "sensors/camera/depth/image"
D435_COLOUR, D435_DEPTH = "camera/camera/color", "camera/camera/depth"
COLOUR_FRAME, DEPTH_FRAME = "camera_color_optical_frame", "camera_depth_optical_frame"
IMAGE, INFO = "sensor_msgs/Image", "sensor_msgs/CameraInfo"

ALWAYS = [
    Topic("clock", None, "rosgraph_msgs/Clock", 200, None),
    Topic("tf", None, "tf2_msgs/TFMessage", 1000, None),
    Topic("tf_static", None, "tf2_msgs/TFMessage", None, None),
    Topic("robot_description", None, "std_msgs/String", None, None),
    Topic("diagnostics", None, "diagnostic_msgs/DiagnosticArray", None, None),
    Topic("joint_states", None, "sensor_msgs/JointState", 100, None),
    Topic(f"{IDEAL}/odometry", "ground_truth/odom", "nav_msgs/Odometry", 100, "world"),
    Topic(f"{IDEAL}/imu", "ground_truth/imu", "sensor_msgs/Imu", 100, "base_link"),
    Topic("sensors/imu/data", "imu/data", "sensor_msgs/Imu", 100, "imu_link"),
    Topic("sensors/gnss/fix", "gps/fix", "sensor_msgs/NavSatFix", 10, "gps_link"),
    Topic("sensors/gnss/velocity", "gps/vel", "geometry_msgs/TwistStamped", 10, "gps_link"),
    Topic("sensors/wheels/odometry", "odom", "nav_msgs/Odometry", 100, "odom"),
    Topic("sensors/joints", "robot_joint_states", "sensor_msgs/JointState", 100, None),
    Topic(f"{MONO}/raw", f"{D435_COLOUR}/image_raw", IMAGE, 15, COLOUR_FRAME),
    Topic(f"{MONO}/info", f"{D435_COLOUR}/camera_info", INFO, 15, COLOUR_FRAME),
    Topic(f"{MONO}/camera_info", f"{D435_COLOUR}/camera_info", INFO, 15, COLOUR_FRAME),
    Topic(f"{DEPTH}/raw", f"{D435_DEPTH}/image_rect_raw", IMAGE, 15, DEPTH_FRAME),
    Topic(f"{DEPTH}/info", f"{D435_DEPTH}/camera_info", INFO, 15, DEPTH_FRAME),
    Topic(f"{DEPTH}/camera_info", f"{D435_DEPTH}/camera_info", INFO, 15, DEPTH_FRAME),
    Topic("sensors/steering/angle", None, "std_msgs/Float64", 100, None),
    Topic("models/joints/steering", None, "sensor_msgs/JointState", 100, None),
    Topic("controls/throttle", None, "std_msgs/Float64", 200, None),
    Topic("controls/brake", None, "std_msgs/Float64", 200, None),
    Topic("controls/steering", None, "std_msgs/Float64", 200, None),
    Topic("sensors/battery", "battery_state", "sensor_msgs/BatteryState", None, None),
    Topic("terrain/contacts", None, "headland_msgs/TerrainContacts", 100, None),
]
LIDAR = [
    Topic("sensors/lidar/points", "velodyne_points", "sensor_msgs/PointCloud2", 10, "velodyne"),
    Topic("sensors/lidar/scan", "scan", "sensor_msgs/LaserScan", 10, "velodyne"),
]
OF_ROBOT = {"polibot": ALWAYS + LIDAR, "cnrbot": ALWAYS}
ODOMETRY = "/sensors/wheels/odometry"
TRUTH = f"/{IDEAL}/odometry"
