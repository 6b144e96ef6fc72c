//! The pilots on messages made by hand. Whole runs are tested with the simulator, in its crate.

use std::f64::consts::FRAC_PI_2;

use headland_autonomy::{Autopilot, Input, Job, Status};
use headland_messages::*;
use headland_model::geometry::{DQuat, DVec3};
use headland_model::pilot::{ObstacleAvoidance, RowFollowing};
use headland_model::random::Stream;
use headland_model::world::World;

const WIDTH: u32 = 80;
const HEIGHT: u32 = 60;
const FOCAL_PX: f64 = 50.0;

/// A robot at rest at the origin, facing east, with a camera 1.2 m up that looks to its left.
fn standing(pilot: Job) -> Autopilot {
    let origin = World::default().origin;
    let mount = |frame: &str, z_m, rotation: DQuat| TransformStamped {
        header: Header::new(0, "base"),
        child_frame_id: frame.into(),
        transform: Transform {
            translation: [0.0, 0.0, z_m].into(),
            rotation: rotation.to_array().into(),
        },
    };
    let transforms = vec![
        mount("camera", 1.2, DQuat::from_rotation_x(-FRAC_PI_2)),
        mount("lidar", 0.5, DQuat::IDENTITY),
    ];
    let odometry = Odometry { child_frame_id: "base".into(), ..Default::default() };
    let centre_px = [WIDTH, HEIGHT].map(|it| f64::from(it - 1) / 2.0);
    let k = [[FOCAL_PX, 0.0, centre_px[0]], [0.0, FOCAL_PX, centre_px[1]], [0.0, 0.0, 1.0]];
    let fix = NavSatFix {
        header: Header::new(0, "base"),
        status: NavSatStatus { status: NavSatStatus::STATUS_FIX, service: 0 },
        latitude: origin.latitude_deg,
        longitude: origin.longitude_deg,
        ..Default::default()
    };
    let mut autopilot = Autopilot::new(&pilot, origin, 0.0);
    for message in [
        TfMessage { transforms }.into(),
        odometry.clone().into(),
        Imu { header: Header::new(0, "base"), ..Default::default() }.into(),
        odometry.into(),
        fix.into(),
        CameraInfo { width: WIDTH, height: HEIGHT, k, ..Default::default() }.into(),
    ] {
        autopilot.observe(0, &message);
    }
    autopilot
}

/// A flat hedge that far to the left, running `angle_rad` to the left of straight ahead.
fn hedge(distance_m: f64, angle_rad: f64) -> Image {
    let normal = DVec3::new(-angle_rad.sin(), angle_rad.cos(), 0.0);
    let depth_m = |pixel: u32| {
        let ahead = (f64::from(pixel % WIDTH) - f64::from(WIDTH - 1) / 2.0) / FOCAL_PX;
        (distance_m / normal.dot(DVec3::new(ahead, 1.0, 0.0))) as f32
    };
    Image {
        header: Header::new(0, "camera"),
        width: WIDTH,
        height: HEIGHT,
        encoding: "32FC1".into(),
        is_bigendian: 0,
        step: 4 * WIDTH,
        data: (0..WIDTH * HEIGHT).flat_map(|pixel| depth_m(pixel).to_le_bytes()).collect(),
    }
}

/// A half circle ahead, with a wall `distance_m` away that reaches 1 m to the right and 0.3 m left.
fn scan(distance_m: f32) -> LaserScan {
    let range_m = |index: i16| {
        let angle_rad = f32::from(index) * 0.01;
        let is_hit = (-1.0..0.3).contains(&(distance_m * angle_rad.tan()));
        if is_hit { distance_m / angle_rad.cos() } else { f32::INFINITY }
    };
    LaserScan {
        header: Header::new(0, "lidar"),
        angle_min: -1.5,
        angle_increment: 0.01,
        range_max: 30.0,
        ranges: (-150..=150).map(range_m).collect(),
        ..Default::default()
    }
}

#[test]
fn the_command_is_the_papers_control_law() {
    let settings = RowFollowing { distance_gain: 0.7, heading_gain: 1.3, ..Default::default() };
    for (distance_m, angle_rad) in [(1.25, 0.0), (1.75, 0.0), (1.25, 0.1), (1.6, -0.2)] {
        let mut autopilot = standing(Job::Row(settings, None));
        autopilot.observe(0, &hedge(distance_m - settings.canopy_offset_m, angle_rad).into());
        let twist = autopilot.command(0);
        let expected_radps = 0.7 * (distance_m - settings.distance_m) + 1.3 * angle_rad;
        assert_eq!(twist.linear.x, settings.speed_mps);
        assert!((twist.angular.z - expected_radps).abs() < 0.025, "{twist:?}, {expected_radps}");
    }
}

#[test]
fn a_blank_or_malformed_image_counts_as_silence() {
    let good = hedge(1.0, 0.0);
    for image in [
        Image { data: vec![0; good.data.len()], ..good.clone() },
        Image { data: good.data[1..].into(), ..good.clone() },
        Image { encoding: "rgb8".into(), ..good.clone() },
        Image { header: Header::new(0, "elsewhere"), ..good.clone() },
        Image { width: WIDTH / 2, ..good.clone() },
    ] {
        let mut autopilot = standing(Job::Row(RowFollowing::default(), None));
        autopilot.observe(0, &image.into());
        assert_eq!(autopilot.command(0), Twist::default());
        assert_eq!(autopilot.status(), Status::Waiting(Input::Camera));
    }
}

#[test]
fn a_scan_alone_steers_the_avoider_round_the_nearer_end_of_a_wall() {
    let mut autopilot = standing(Job::Avoid(ObstacleAvoidance::default()));
    autopilot.observe(0, &scan(1.8).into());
    assert!(autopilot.command(0).angular.z > 0.3);
}

#[test]
fn damaged_messages_never_give_a_panic_or_a_command_that_is_not_finite() {
    let field = |(name, offset): (&str, u32)| PointField {
        name: name.into(),
        offset,
        datatype: PointField::FLOAT32,
        count: 1,
    };
    let cloud = PointCloud2 {
        header: Header::new(0, "lidar"),
        fields: [("x", 0), ("y", 4), ("z", 8), ("time", 12)].map(field).into(),
        point_step: 16,
        data: [2.0f32, 0.5, 0.1, 0.05].map(f32::to_le_bytes).as_flattened().repeat(8),
        ..Default::default()
    };
    let (pose, size_m) =
        (Pose { position: [3.0; 3].into(), ..Default::default() }, [1.0; 3].into());
    let samples: [Message; 8] = [
        hedge(1.0, 0.0).into(),
        scan(2.0).into(),
        cloud.into(),
        Obstacles {
            obstacles: vec![Obstacle { pose, size_m, ..Default::default() }],
            ..Default::default()
        }
        .into(),
        MarkerArray { markers: vec![Marker { pose, scale: size_m, ..Default::default() }] }.into(),
        Odometry { child_frame_id: "base".into(), ..Default::default() }.into(),
        Imu { header: Header::new(0, "base"), ..Default::default() }.into(),
        NavSatFix {
            header: Header::new(0, "base"),
            status: NavSatStatus { status: 0, service: 0 },
            ..Default::default()
        }
        .into(),
    ];
    let pilots = [Job::Row(Default::default(), None), Job::Avoid(Default::default())];
    for case in 0..600 {
        let (mut draws, mut autopilot) =
            (Stream::new(1).at(case), standing(pilots[case as usize % 2].clone()));
        for sample in samples.iter().chain(&samples) {
            let mut bytes = sample.encode();
            for _ in 0..4 {
                let at = draws.bits() as usize % bytes.len().min(300);
                bytes[at] = [0x7f, 0xff, draws.bits() as u8][draws.bits() as usize % 3];
            }
            let damaged = Message::decode(sample.type_name(), &bytes);
            autopilot.observe(0, damaged.as_ref().unwrap_or(sample));
        }
        let twist = autopilot.command(0);
        assert!(twist.linear.x.is_finite() && twist.angular.z.is_finite(), "case {case}");
    }
}

#[test]
fn odometry_over_30_mps_counts_as_silence() {
    const LATER: i64 = 1_000_000_000;
    for (speed_mps, lacking) in [(30.0, Input::Imu), (30.1, Input::Odometry)] {
        let mut autopilot = standing(Job::Row(RowFollowing::default(), None));
        let mut odometry = Odometry { header: Header::new(LATER, "odom"), ..Default::default() };
        odometry.twist.twist.linear.x = speed_mps;
        autopilot.observe(LATER, &odometry.into());
        autopilot.command(LATER);
        assert_eq!(autopilot.status(), Status::Waiting(lacking));
    }
}
