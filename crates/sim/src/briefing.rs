//! A robot's mission as messages, for a stack to follow, RViz to show and a report to judge by.

use headland_messages::{self as msg, Header, Marker, MissionPart};
use headland_model::geometry::{DQuat, DVec2, Pose};
use headland_model::mission::{Mission, Route};
use headland_model::scenario::Model;

use crate::compiled::pose_message;

/// A planner's controller wants poses no farther apart.
const PATH_SPACING_M: f64 = 0.25;
const LINE_M: f64 = 0.05;
/// Lines lie this far above the ground, so that it does not hide them.
const LIFT_M: f64 = 0.05;

/// With each of the route's own points, and more between them.
pub(crate) fn path(route: &Route, model: &Model) -> msg::Path {
    let header = Header::new(0, &model.settings.frames.world);
    let pose = |at_m: DVec2, along_m: DVec2| {
        let pose = Pose::from_parts(
            at_m.extend(model.world.relief.height_m(at_m)),
            DQuat::from_rotation_z(along_m.to_angle()),
        );
        msg::PoseStamped { header: header.clone(), pose: pose_message(pose) }
    };
    let legs = route.points_m().array_windows().flat_map(|&[from_m, to_m]| {
        let count = (from_m.distance(to_m) / PATH_SPACING_M).ceil();
        (0..count as u32)
            .map(move |it| pose(from_m.lerp(to_m, f64::from(it) / count), to_m - from_m))
    });
    let end = pose(route.at(route.length_m()), route.direction(route.length_m()));
    msg::Path { poses: legs.chain([end]).collect(), header: header.clone() }
}

/// `base` is the frame of the robot's base.
pub(crate) fn markers(mission: &Mission, base: &str, model: &Model) -> msg::MarkerArray {
    let on_ground = |at_m: DVec2| at_m.extend(model.world.relief.height_m(at_m) + LIFT_M);
    let marker = |part: MissionPart, [r, g, b, a]: [f32; 4]| Marker {
        header: Header::new(0, &model.settings.frames.world),
        ns: part.name().into(),
        r#type: Marker::LINE_STRIP,
        pose: pose_message(Pose::IDENTITY),
        scale: [LINE_M, 0.0, 0.0].into(),
        color: msg::ColorRgba { r, g, b, a },
        ..Default::default()
    };
    let line = |part, colour, points_m: &[DVec2], is_closed: bool| {
        let points_m = points_m.iter().chain(points_m.first().filter(|_| is_closed));
        Marker {
            points: points_m.map(|&it| on_ground(it).to_array().into()).collect(),
            ..marker(part, colour)
        }
    };
    let (blue, green, red) = ([0.2, 0.5, 1.0, 1.0], [0.2, 0.8, 0.3, 0.6], [0.9, 0.2, 0.2, 1.0]);
    let mut markers = Vec::from_iter(
        mission.route.iter().map(|it| line(MissionPart::Route, blue, it.points_m(), false)),
    );
    markers.extend(mission.goal.map(|it| Marker {
        r#type: Marker::CYLINDER,
        pose: pose_message(Pose::from_translation(on_ground(it.at_m))),
        scale: [2.0 * it.tolerance_m, 2.0 * it.tolerance_m, LINE_M].into(),
        ..marker(MissionPart::Goal, green)
    }));
    for (index, area) in mission.keep_out.iter().enumerate() {
        let ring = |ring_m: &Vec<DVec2>| Marker {
            text: index.to_string(),
            ..line(MissionPart::KeepOut, red, ring_m, true)
        };
        markers.extend(area.rings_m().iter().map(ring));
    }
    let on_robot = |part, points_m: &[DVec2]| Marker {
        header: Header::new(0, base),
        frame_locked: true,
        points: points_m.iter().map(|it| it.extend(0.0).to_array().into()).collect(),
        ..marker(part, blue)
    };
    if let Some(work) = &mission.work {
        markers.extend(
            work.field.rings_m().iter().map(|it| line(MissionPart::Field, green, it, true)),
        );
        markers.push(on_robot(
            MissionPart::Swath,
            &[-0.5, 0.5].map(|it| DVec2::Y * it * work.width_m),
        ));
    }
    let [min_m, max_m] = mission.outline_m;
    markers.push(on_robot(
        MissionPart::Outline,
        &[min_m, min_m.with_x(max_m.x), max_m, max_m.with_x(min_m.x), min_m],
    ));
    markers.iter_mut().zip(0..).for_each(|(it, id)| it.id = id);
    msg::MarkerArray { markers }
}
