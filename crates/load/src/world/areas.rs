//! The `field` and `keep_out` keys, and the room that they and routes need.

use std::sync::Arc;

use headland_model::bounds::coordinate;
use headland_model::geometry::DVec2;
use headland_model::mission::Area;
use headland_model::world::{Geodetic, World};
use schemars::JsonSchema;
use serde::Deserialize;

use super::field::MARGIN_M;
use crate::Result;
use crate::context::Context;
use crate::drawings::Drawing;
use crate::yaml::{Located, Node};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(super) struct AreaFile {
    /// GeoJSON or KML, with polygons.
    file: Option<Node>,
    /// Picks one feature of a file that has several.
    name: Option<Node>,
    /// Its corners, in the world's x and y.
    #[serde(deserialize_with = "coordinate")]
    polygon_m: Vec<[f64; 2]>,
    /// The corners of each part that is left out of it.
    #[serde(deserialize_with = "coordinate")]
    holes_m: Vec<Vec<[f64; 2]>>,
}

type Rings = Vec<Vec<DVec2>>;

impl Located<AreaFile> {
    /// The rings of each polygon, and those of `holes_m`.
    fn polygons_m(&self, world: &World, context: &Context) -> Result<(Vec<Rings>, Rings)> {
        let ring = |corners_m: &Vec<[f64; 2]>| corners_m.iter().map(|&it| it.into()).collect();
        let polygons_m = match (Drawing::read(&self.node, context)?, self.polygon_m.is_empty()) {
            (Some(drawing), true) => drawing.polygons_m(world)?,
            (None, false) => vec![vec![ring(&self.polygon_m)]],
            _ => return Err(self.node.error("an area has either a `file` or a `polygon_m`")),
        };
        Ok((polygons_m, self.holes_m.iter().map(ring).collect()))
    }

    fn area(&self, rings_m: Rings) -> Result<Arc<Area>> {
        Area::new(rings_m).map(Arc::new).map_err(|cause| self.node.error(cause))
    }

    /// A polygon that is drawn inside another is a hole in it.
    pub(super) fn add_as_field(
        &self,
        document: &Node,
        world: &mut World,
        context: &Context,
    ) -> Result<()> {
        if let Some(drawing) = Drawing::read(&self.node, context)? {
            centre_on(&drawing, document, world);
        }
        let (polygons_m, holes_m) = self.polygons_m(world, context)?;
        let outlines = self.area(polygons_m.concat())?;
        if holes_m.iter().flatten().any(|&it| !outlines.contains(it)) {
            return Err(self.node.at("holes_m").error("a hole must lie inside the field"));
        }
        let field = self.area([polygons_m.concat(), holes_m].concat())?;
        make_room(field.bounds_m(), &self.node, document, world)?;
        world.field = Some(field);
        Ok(())
    }

    /// Its polygons may overlap.
    pub(super) fn add_as_keep_out(&self, world: &mut World, context: &Context) -> Result<()> {
        let (polygons_m, holes_m) = self.polygons_m(world, context)?;
        if polygons_m.len() > 1 && !holes_m.is_empty() {
            return Err(self
                .node
                .at("holes_m")
                .error("the file has several polygons: draw the holes in it"));
        }
        for rings_m in polygons_m {
            world.keep_out.push(self.area([rings_m, holes_m.clone()].concat())?);
        }
        Ok(())
    }
}

fn is_users(document: &Node, key: &str) -> bool {
    document.get(key).is_some_and(|it| !it.place.is_built_in())
}

/// Puts the origin in the middle of a drawing, unless the world's `document` or its files place it.
pub(crate) fn centre_on(drawing: &Drawing, document: &Node, world: &mut World) {
    let place = |it: Geodetic| (it.latitude_deg, it.longitude_deg);
    let is_placed = is_users(document, "origin.latitude_deg")
        || place(world.origin) != place(World::default().origin);
    if let Some(centre) = drawing.centre().filter(|_| !is_placed) {
        world.origin = Geodetic { altitude_m: world.origin.altitude_m, ..centre };
    }
}

/// Grows the terrain to hold what `owner` gives, unless the world's `document` or its files fix the size.
pub(crate) fn make_room(
    [min_m, max_m]: [DVec2; 2],
    owner: &Node,
    document: &Node,
    world: &mut World,
) -> Result<()> {
    let relief = &mut world.relief;
    if !is_users(document, "terrain.size_m") && relief.elevation.is_none() {
        (relief.min_m, relief.max_m) =
            (relief.min_m.min(min_m - MARGIN_M), relief.max_m.max(max_m + MARGIN_M));
    } else if !(relief.contains(min_m) && relief.contains(max_m)) {
        let remedy =
            if relief.elevation.is_some() { "move it" } else { "enlarge `terrain.size_m`" };
        return Err(owner.error(format!(
            "it runs from {min_m:.1} to {max_m:.1} m, and the terrain from {:.1} to {:.1} m: {remedy}",
            relief.min_m, relief.max_m
        )));
    }
    Ok(())
}
