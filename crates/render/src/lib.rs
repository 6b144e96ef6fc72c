//! The rasteriser and the ray caster.
