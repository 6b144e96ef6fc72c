//! What is quicker to test here than through the command, as `tests/test_report.py` does.

use std::path::{Path, PathBuf};

use headland_bag::{Options, Qos, Topic, Writer};
use headland_messages::{self as msg, Header, Message};
use headland_report::{Export, Report, Selection, export};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value;
use tempfile::tempdir;

const QOS: Qos = Qos { reliable: true, transient_local: false, depth: 10 };
const TRUTH: &str = "/ground_truth/odom";

/// Each record is a topic's index, a time and CDR.
fn write_bag(
    folder: &Path,
    topics: &[(&str, &msg::Schema)],
    records: impl Iterator<Item = (usize, i64, Vec<u8>)>,
) -> PathBuf {
    let bag = folder.join("bag");
    let mut writer = Writer::create(&bag, Options::default()).unwrap();
    let add =
        |&(name, schema): &(&str, _)| writer.add_topic(Topic::new(name, schema, QOS)).unwrap();
    let ids: Vec<_> = topics.iter().map(add).collect();
    records.for_each(|(topic, time, cdr)| writer.write(ids[topic], time, &cdr).unwrap());
    writer.finish().unwrap();
    bag
}

fn odometry(time_nanos: i64, x_m: f64, speed_mps: f64) -> Vec<u8> {
    let mut odometry = msg::Odometry { header: Header::new(time_nanos, ""), ..Default::default() };
    (odometry.pose.pose.position.x, odometry.twist.twist.linear.x) = (x_m, speed_mps);
    Message::from(odometry).encode()
}

#[test]
fn a_long_bag_keeps_its_figures_and_makes_a_small_page() {
    const COUNT: i64 = 150_001;
    const PERIOD_NANOS: i64 = 10_000_000;
    let folder = tempdir().unwrap();
    let records = (0..COUNT).flat_map(|index| {
        let (time, x_m) = (index * PERIOD_NANOS, index as f64 / 100.0);
        let clearance_m = if index == 77_777 { 0.25 } else { 2.0 };
        let clearance = Message::from(msg::Float64 { data: clearance_m }).encode();
        let wheels = (index % 10 == 0).then(|| (1, time, odometry(time, 1.01 * x_m, 1.01)));
        [(0, time, odometry(time, x_m, 1.0)), (2, time, clearance)].into_iter().chain(wheels)
    });
    let topics = [
        (TRUTH, msg::Odometry::SCHEMA),
        ("/odom", msg::Odometry::SCHEMA),
        ("/scenario/clearance", msg::Float64::SCHEMA),
    ];
    let bag = write_bag(folder.path(), &topics, records);
    let report = Report::read(&[bag], &Selection::default(), &[]).unwrap();
    let figures: &Value = &report.json()["runs"][0]["figures"];
    let expected = [
        ("distance_m", 1500.0),
        ("odometry_error_final_m", 15.0),
        ("odometry_error_rms_m", 15.0 / 3_f64.sqrt()),
        ("clearance_min_m", 0.25),
        ("gaps", 0.0),
    ];
    for (key, value) in expected {
        assert!((figures[key].as_f64().unwrap() - value).abs() < 1e-3, "{key}: {}", figures[key]);
    }
    assert!(report.html().len() < 300_000);
}

#[test]
fn a_silent_log_is_no_gap() {
    let folder = tempdir().unwrap();
    let log = msg::Schema { name: "rcl_interfaces/msg/Log", ..*msg::Float64::SCHEMA };
    let number = || Message::from(msg::Float64 { data: 1.0 }).encode();
    let records = (0..500).flat_map(|index| {
        let time = index * 10_000_000;
        let early =
            [1, 2].map(|topic| (topic, time, number())).into_iter().filter(move |_| index < 20);
        [(0, time, odometry(time, 0.0, 0.0))].into_iter().chain(early)
    });
    let topics =
        [(TRUTH, msg::Odometry::SCHEMA), ("/rosout", &log), ("/level", msg::Float64::SCHEMA)];
    let bag = write_bag(folder.path(), &topics, records);
    let report = Report::read(&[bag], &Selection::default(), &[]).unwrap().json();
    let topics = report["runs"][0]["topics"].as_array().unwrap().iter();
    let gapped: Vec<_> =
        topics.filter(|it| it["gaps"][0].is_object()).map(|it| &it["name"]).collect();
    assert_eq!(gapped, ["/level"]);
}

/// One message of each type that has more to it than fixed fields.
fn samples() -> Vec<(&'static str, Message)> {
    let field = msg::PointField { name: "x".into(), offset: 0, datatype: 7, count: 1 };
    let (width, height, data) = (2, 2, vec![9; 16]);
    let cloud = msg::PointCloud2 {
        width,
        height,
        point_step: 4,
        fields: vec![field],
        data: data.clone(),
        ..Default::default()
    };
    let image =
        msg::Image { width, height, step: 8, encoding: "bgr8".into(), data, ..Default::default() };
    let status =
        msg::DiagnosticStatus { values: vec![msg::KeyValue::new("a", 1)], ..Default::default() };
    let map = msg::FieldMap {
        rows: vec![Default::default()],
        obstacles: vec![Default::default()],
        ..Default::default()
    };
    vec![
        (TRUTH, msg::Odometry::default().into()),
        ("/odom", msg::Odometry::default().into()),
        ("/fix", msg::NavSatFix { latitude: 40.0, ..Default::default() }.into()),
        ("/clock", msg::Clock::default().into()),
        ("/cloud", cloud.into()),
        ("/image", image.into()),
        ("/scan", msg::LaserScan { ranges: vec![1.0], ..Default::default() }.into()),
        (
            "/diagnostics",
            msg::DiagnosticArray { status: vec![status], ..Default::default() }.into(),
        ),
        (
            "/contacts",
            msg::TerrainContacts { contacts: vec![Default::default()], ..Default::default() }
                .into(),
        ),
        (
            "/energy",
            msg::Energy { names: vec!["a".into()], joules: vec![1.0], ..Default::default() }.into(),
        ),
        ("/tf_static", msg::TfMessage { transforms: vec![Default::default()] }.into()),
        ("/field", map.into()),
    ]
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damaged_messages_cost_only_themselves(
        damage in prop::collection::vec((0..i64::MAX / 2, any::<[(usize, u8); 3]>()), 30),
    ) {
        let (folder, samples) = (tempdir().unwrap(), samples());
        let schema = |message: &Message| Message::schema(message.type_name()).unwrap();
        let topics: Vec<_> = samples.iter().map(|(name, it)| (*name, schema(it))).collect();
        let records = samples.iter().enumerate().flat_map(|(topic, (_, message))| {
            let damaged = damage.iter().map(move |(time, changes)| {
                let mut cdr = message.encode();
                let length = cdr.len();
                changes.iter().for_each(|(at, byte)| cdr[at % length] = *byte);
                (topic, *time, cdr)
            });
            [(topic, 0, message.encode())].into_iter().chain(damaged)
        });
        let bag = write_bag(folder.path(), &topics, records);

        let report = Report::read(std::slice::from_ref(&bag), &Selection::default(), &[]).unwrap();
        prop_assert!(report.html().ends_with("</html>\n"));
        for (name, _) in &samples {
            let exports = ["csv", "tum", "pcd", "png"].map(|extension| export(&Export {
                bag: bag.clone(),
                topic: Some(name.to_string()),
                output: folder.path().join("out").with_extension(extension),
                ..Export::default()
            }));
            prop_assert!(exports.iter().flatten().any(|done| done.messages > 0), "{name}");
        }
    }
}
