pub(crate) mod diagnostic;
pub(crate) mod geometry;
pub(crate) mod headland;
pub(crate) mod sensor;
pub(crate) mod standard;
pub(crate) mod vehicle;
pub(crate) mod visualization;
