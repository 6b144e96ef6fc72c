//! Lidars and cameras.
