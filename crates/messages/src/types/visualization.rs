//! `visualization_msgs`.

use crate::{ColorRgba, CompressedImage, Duration, Header, Point, Pose, Vector3};

messages! {
    #[derive(Copy)]
    UvCoordinate = "visualization_msgs/msg/UVCoordinate" { u: f32, v: f32, }

    MeshFile = "visualization_msgs/msg/MeshFile" { filename: String, data: Vec<u8>, }

    Marker = "visualization_msgs/msg/Marker" {
        header: Header,
        ns: String,
        id: i32,
        r#type: i32,
        action: i32,
        pose: Pose,
        scale: Vector3,
        color: ColorRgba,
        lifetime: Duration,
        frame_locked: bool,
        points: Vec<Point>,
        colors: Vec<ColorRgba>,
        texture_resource: String,
        texture: CompressedImage,
        uv_coordinates: Vec<UvCoordinate>,
        text: String,
        mesh_resource: String,
        mesh_file: MeshFile,
        mesh_use_embedded_materials: bool,
    }
    + {
        ARROW: i32 = 0,
        CUBE: i32 = 1,
        SPHERE: i32 = 2,
        CYLINDER: i32 = 3,
        LINE_STRIP: i32 = 4,
        LINE_LIST: i32 = 5,
        CUBE_LIST: i32 = 6,
        SPHERE_LIST: i32 = 7,
        POINTS: i32 = 8,
        TEXT_VIEW_FACING: i32 = 9,
        MESH_RESOURCE: i32 = 10,
        TRIANGLE_LIST: i32 = 11,
        ADD: i32 = 0,
        DELETE: i32 = 2,
        DELETEALL: i32 = 3,
    }

    MarkerArray = "visualization_msgs/msg/MarkerArray" { markers: Vec<Marker>, }
}

/// What a marker of `scenario/mission` shows. Each but the goal is a line strip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissionPart {
    /// From its start to its end.
    Route,
    /// A cylinder that is as wide as the tolerance.
    Goal,
    /// One ring of an area. Those of one area have the same `text`.
    KeepOut,
    /// One ring of the field.
    Field,
    /// The working width, on the robot.
    Swath,
    /// The rectangle that holds the robot.
    Outline,
}

impl MissionPart {
    /// The markers' `ns`.
    pub fn name(self) -> &'static str {
        ["route", "goal", "keep_out", "field", "swath", "outline"][self as usize]
    }
}
