//! The service that starts a fault.

use anyhow::Result;
use headland_model::fault::Fault;
use headland_sim::Simulation;
use r2r::headland_msgs::srv::InjectFault;
use serde_json::{Map, Value};

use crate::ros::{Requests, Ros};

pub(super) struct Faults(Requests<InjectFault::Service>);

impl Faults {
    pub(super) fn new(ros: &mut Ros) -> Result<Self> {
        ros.serve("inject_fault").map(Self)
    }

    pub(super) fn answer(&mut self, ros: &Ros, simulation: &mut Simulation) {
        self.0.answer(ros, |request| {
            let result = fault(request).and_then(|fault| simulation.inject(fault));
            InjectFault::Response {
                success: result.is_ok(),
                message: result.err().unwrap_or_default(),
            }
        });
    }
}

fn fault(request: &InjectFault::Request) -> Result<Fault, String> {
    let mut keys: Map<String, Value> = match request.options.trim() {
        "" => Map::new(),
        yaml => serde_saphyr::from_str(yaml).map_err(|error| format!("options: {error}"))?,
    };
    for (key, text) in
        [("robot", &request.robot), ("sensor", &request.sensor), ("kind", &request.kind)]
    {
        if !text.is_empty() {
            keys.insert(key.into(), text.as_str().into());
        }
    }
    if !(0.0..f64::INFINITY).contains(&request.for_s) {
        return Err(format!("for_s must be 0 or more, not {}", request.for_s));
    } else if request.for_s > 0.0 {
        keys.insert("for_s".into(), request.for_s.into());
    }
    headland_load::fault_from_text(&Value::from(keys).to_string())
        .map_err(|error| error.to_string())
}
