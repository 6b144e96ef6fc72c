//! `<spherical_coordinates>`: where on Earth the world lies, and which way it faces.

use headland_model::world::Geodetic;

use crate::assets::Assets;
use crate::error::{Result, quoted};
use crate::xml::Element;

/// What only worlds for Gazebo 11 name.
const CLASSIC_URIS: [&str; 3] = ["model://sun", "model://ground_plane", "gazebo.material"];

pub(super) fn origin(tag: &Element, assets: &mut Assets) -> Result<Geodetic> {
    let number = |name| tag.number_at(name).map(Option::unwrap_or_default);
    let (latitude_deg, longitude_deg) = (number("latitude_deg")?, number("longitude_deg")?);
    if latitude_deg.abs() > 90.0 || longitude_deg.abs() > 360.0 {
        return Err(
            tag.error(format!("{latitude_deg}, {longitude_deg} is not a latitude and longitude"))
        );
    }
    if tag.text_at("surface_model").is_some_and(|model| model != "EARTH_WGS84") {
        assets.warn(tag.error("a GNSS receiver gives positions on WGS 84, not on <surface_model>"));
    }
    Ok(Geodetic { latitude_deg, longitude_deg, altitude_m: number("elevation")? })
}

/// From east to the world's x axis, anticlockwise.
///
/// That is gz-sim's `heading_deg`. Gazebo 11's receivers take it as 180° less that angle, so its
/// users write 180 to have x east. Its 0 is what every saved world holds, and is taken as east.
pub(super) fn heading_rad(tag: &Element, root: &Element, notes: &mut Vec<String>) -> Result<f64> {
    let mut heading_deg = tag.number_at("heading_deg")?.unwrap_or_default();
    if heading_deg != 0.0 && is_for_gazebo_11(root) {
        notes.push(format!(
            "the world is for Gazebo 11, so its heading of {heading_deg}° puts x {}° anticlockwise \
             from east; `origin.heading_deg` sets another",
            180.0 - heading_deg
        ));
        heading_deg = 180.0 - heading_deg;
    }
    let axes = tag.text_at("world_frame_orientation").unwrap_or("ENU");
    match axes.to_uppercase().as_str() {
        "ENU" => Ok(heading_deg.to_radians()),
        "NWU" => Ok((heading_deg + 90.0).to_radians()),
        _ => Err(tag.error(format!(
            "z is up, so <world_frame_orientation> cannot be {}: write ENU, or NWU for x north",
            quoted(axes)
        ))),
    }
}

pub(super) fn is_for_gazebo_11(root: &Element) -> bool {
    let is_new_system = |tag: &Element| {
        tag.name == "plugin" && tag.attribute("name").is_some_and(|it| it.contains("::systems::"))
    };
    let is_classic = |tag: &Element| match tag.name.as_str() {
        "uri" => CLASSIC_URIS.iter().any(|uri| tag.text().ends_with(uri)),
        "plugin" => tag.attribute("filename").is_some_and(|file| file.starts_with("libgazebo")),
        _ => false,
    };
    super::upgrade::minor_version(root).is_some_and(|minor| minor <= 7)
        && root.descendants().any(is_classic)
        && !root.descendants().any(is_new_system)
}
