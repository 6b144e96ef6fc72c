use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::error_size;
use crate::bounds::{fraction, non_negative, positive};
use crate::sensor::latency;

/// A satellite receiver. Its frame is the antenna's.
#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GnssSpec {
    /// `false` gives the exact value, whatever hides the sky.
    pub noise: bool,
    #[serde(deserialize_with = "latency")]
    pub latency_s: f64,
    /// The best solution that the receiver reaches.
    pub mode: GnssMode,
    /// Under an open sky, half of all RTK fixed positions lie within this of the truth.
    #[serde(deserialize_with = "error_size")]
    pub rtk_fixed_cep_m: f64,
    #[serde(deserialize_with = "error_size")]
    pub rtk_float_cep_m: f64,
    #[serde(deserialize_with = "error_size")]
    pub single_cep_m: f64,
    /// The standard deviation of the height over that of east or north.
    #[serde(deserialize_with = "error_size")]
    pub vertical_ratio: f64,
    #[serde(deserialize_with = "positive")]
    pub correlation_time_s: f64,
    /// The part of the position's variance that is new in each fix.
    #[serde(deserialize_with = "fraction")]
    pub white_share: f64,
    /// East and north, under an open sky.
    #[serde(deserialize_with = "error_size")]
    pub velocity_sd_mps: f64,
    /// Whether what stands round the antenna hides satellites.
    pub occlusion: bool,
    /// With a smaller part of the satellites in view, RTK fixed falls to float.
    #[serde(deserialize_with = "fraction")]
    pub rtk_fixed_min_sky: f64,
    /// With a smaller part in view, RTK falls to single.
    #[serde(deserialize_with = "fraction")]
    pub rtk_float_min_sky: f64,
    /// How long a lost RTK fix stays float once it could return.
    #[serde(deserialize_with = "non_negative")]
    pub convergence_s: f64,
    /// The distance to a second antenna along x. With it the receiver gives a heading.
    #[serde(deserialize_with = "positive")]
    pub heading_baseline_m: Option<f64>,
    /// The error of the second antenna's position across the baseline.
    #[serde(deserialize_with = "error_size")]
    pub baseline_sd_m: f64,
}

/// From worst to best.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum GnssMode {
    Single,
    RtkFloat,
    RtkFixed,
}

impl Default for GnssSpec {
    fn default() -> Self {
        GnssSpec {
            noise: true,
            latency_s: 0.0,
            mode: GnssMode::RtkFixed,
            rtk_fixed_cep_m: 0.0,
            rtk_float_cep_m: 0.0,
            single_cep_m: 0.0,
            vertical_ratio: 1.0,
            correlation_time_s: 30.0,
            white_share: 0.0,
            velocity_sd_mps: 0.0,
            occlusion: true,
            rtk_fixed_min_sky: 0.0,
            rtk_float_min_sky: 0.0,
            convergence_s: 0.0,
            heading_baseline_m: None,
            baseline_sd_m: 0.0,
        }
    }
}
