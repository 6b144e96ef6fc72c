//! Points, lines and polygons on the Earth, from GeoJSON and KML.

use std::path::Path;

use headland_model::geometry::DVec2;
use headland_model::world::Geodetic;
use serde_json::Value;

use crate::crs::{self, Crs};
use crate::error::{Error, Outcome, Result, quoted};
use crate::text;
use crate::xml::{self, Element};

/// One shape of a file. Every place has an altitude of 0.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    /// Empty if it has none. The parts of a multiple shape share theirs.
    pub name: String,
    /// How its places are joined.
    pub kind: Kind,
    /// A polygon's outline and then its holes. A point or a line has one.
    pub rings: Vec<Vec<Geodetic>>,
}

/// What a feature is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One place.
    Point,
    /// Open, unless it ends where it began.
    Line,
    /// Closed.
    Polygon,
}

/// Every shape of a file, in its order.
pub fn read(path: &Path) -> Result<Vec<Feature>> {
    if text::extension(path) == "kmz" {
        return Err(Error::new(path, "is a zip archive: unzip it, and name the .kml file in it"));
    }
    parse(&text::read(path)?, path)
}

/// `path` names the text in errors.
pub fn parse(text: &str, path: &Path) -> Result<Vec<Feature>> {
    let mut features = Vec::new();
    if text.trim_start().starts_with('<') {
        add_kml(&xml::parse(text, path)?, "", &mut features)?;
        return Ok(features);
    }
    let root: Value = serde_json::from_str(text).map_err(|it| {
        Error::at(path, it.line(), format!("is neither KML nor valid GeoJSON: {it}"))
    })?;
    let add = |crs: Option<Crs>| add_geojson(&root, "", crs.as_ref(), &mut features);
    stated_crs(&root).and_then(add).map_err(|cause| Error::new(path, cause))?;
    Ok(features)
}

fn on_earth(DVec2 { x: longitude_deg, y: latitude_deg }: DVec2) -> Outcome<Geodetic> {
    if longitude_deg.abs() <= 360.0 && latitude_deg.abs() <= 90.0 {
        return Ok(Geodetic { latitude_deg, longitude_deg, altitude_m: 0.0 });
    }
    Err(format!(
        "{longitude_deg}, {latitude_deg} is not a longitude and then a latitude in degrees: save the file in WGS 84"
    ))
}

/// The member `crs` of GeoJSON's first edition, which GDAL and QGIS still write for a projected layer.
fn stated_crs(root: &Value) -> Outcome<Option<Crs>> {
    let name = root["crs"]["properties"]["name"].as_str().filter(|it| !it.ends_with("CRS84"));
    let read = |name: &str| crs::parse(name.rsplit([':', '/']).next().unwrap_or(name));
    name.map(read).transpose().map_err(|cause| format!("its `crs` cannot be used: {cause}"))
}

fn list<'a>(value: &'a Value, what: &str) -> Outcome<&'a [Value]> {
    value.as_array().map(Vec::as_slice).ok_or_else(|| format!("{what} must be a list"))
}

fn add_geojson(
    object: &Value,
    name: &str,
    crs: Option<&Crs>,
    features: &mut Vec<Feature>,
) -> Outcome<()> {
    let stated =
        object["type"].as_str().ok_or("an object has no `type`, so this is not GeoJSON")?;
    let lower = stated.to_lowercase();
    let (kind, depth) = match lower.trim_start_matches("multi") {
        "point" => (Kind::Point, 0),
        "linestring" => (Kind::Line, 1),
        "polygon" => (Kind::Polygon, 2),
        "feature" if object["geometry"].is_null() => return Ok(()),
        "feature" => {
            let mut properties = object["properties"].as_object().into_iter().flatten();
            let name = properties.find(|it| it.0.eq_ignore_ascii_case("name")).map(|it| it.1);
            let name = name
                .filter(|it| !it.is_null())
                .map(|it| it.as_str().map_or(it.to_string(), Into::into));
            return add_geojson(&object["geometry"], &name.unwrap_or_default(), crs, features);
        }
        "featurecollection" | "geometrycollection" => {
            let key = if lower.starts_with("feature") { "features" } else { "geometries" };
            for (index, member) in list(&object[key], &format!("`{key}`"))?.iter().enumerate() {
                add_geojson(member, name, crs, features)
                    .map_err(|cause| format!("{key}[{index}]: {cause}"))?;
            }
            return Ok(());
        }
        _ => return Err(format!("GeoJSON has no type {}", quoted(stated))),
    };
    /// The lists that a value holds if it is this deep, and else itself alone.
    fn parts(value: &Value, is_deep: bool) -> Outcome<&[Value]> {
        if is_deep { list(value, "`coordinates`") } else { Ok(std::slice::from_ref(value)) }
    }
    for shape in parts(&object["coordinates"], lower.starts_with("multi"))? {
        let rings =
            parts(shape, depth > 1)?.iter().map(|ring| places(parts(ring, depth > 0)?, crs));
        features.push(Feature { name: name.into(), kind, rings: rings.collect::<Outcome<_>>()? });
    }
    Ok(())
}

fn places(positions: &[Value], crs: Option<&Crs>) -> Outcome<Vec<Geodetic>> {
    let pair = |it: &Value| {
        let pair = it[0].as_f64().zip(it[1].as_f64()).map(DVec2::from);
        pair.ok_or_else(|| {
            format!("{} is not a position, such as [11.4, 44.5]", quoted(&it.to_string()))
        })
    };
    let pairs: Vec<DVec2> = positions.iter().map(pair).collect::<Outcome<_>>()?;
    let locator = crs.zip(pairs.first()).map(|(crs, &near)| crs.locator(near)).transpose();
    let locator = locator.map_err(|cause| format!("its `crs` cannot be used: {cause}"))?.flatten();
    let place = |at: DVec2| match &locator {
        Some(locator) => {
            locator.place(at, 0.0).ok_or(format!("{}, {} lies outside its `crs`", at.x, at.y))
        }
        None => on_earth(at),
    };
    pairs.into_iter().map(place).collect()
}

/// Without the prefix of its namespace.
fn tag(element: &Element) -> &str {
    element.name.rsplit(':').next().unwrap_or_default()
}

fn add_kml(element: &Element, name: &str, features: &mut Vec<Feature>) -> Result<()> {
    let named = |name: &'static str| element.descendants().filter(move |it| tag(it) == name);
    let rings = || named("coordinates").map(kml_places).collect::<Result<Vec<_>>>();
    let (kind, rings) = match tag(element) {
        "Point" => (Kind::Point, rings()?),
        "LineString" => (Kind::Line, rings()?),
        "Polygon" | "LinearRing" => (Kind::Polygon, rings()?),
        "Track" => {
            let place = |it: &Element| kml_place(it.text().split_whitespace(), it);
            (Kind::Line, vec![named("coord").map(place).collect::<Result<_>>()?])
        }
        other => {
            let own = element.elements().find(|it| other == "Placemark" && tag(it) == "name");
            let name = own.map_or(name, Element::text);
            return element.elements().try_for_each(|it| add_kml(it, name, features));
        }
    };
    features.push(Feature { name: name.into(), kind, rings });
    Ok(())
}

/// As Google Earth does, it takes spaces beside a comma.
fn kml_places(element: &Element) -> Result<Vec<Geodetic>> {
    let text = element.text().split(',').map(str::trim).collect::<Vec<_>>().join(",");
    text.split_whitespace().map(|tuple| kml_place(tuple.split(','), element)).collect()
}

fn kml_place<'a>(words: impl Iterator<Item = &'a str>, element: &Element) -> Result<Geodetic> {
    let words: Vec<&str> = words.collect();
    let place = match words
        .iter()
        .map(|it| it.parse())
        .collect::<std::result::Result<Vec<f64>, _>>()
        .as_deref()
    {
        Ok(&[x, y] | &[x, y, _]) => on_earth(DVec2::new(x, y)),
        _ => Err(format!(
            "{} is not `longitude,latitude`, with decimal points",
            quoted(&words.join(","))
        )),
    };
    place.map_err(|cause| element.error(cause))
}
