//! `recorder`: records topics of any installed type to a rosbag2 folder.

mod definitions;
mod feed;
mod options;
mod raw;
mod recording;
mod spool;

use std::path::PathBuf;
use std::process::ExitCode;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use r2r::std_srvs::srv::Trigger;

use crate::parameters::{self, Parameters, descriptions, flat, laid_over};
use crate::provenance::Inquiry;
use crate::ros::{self, Ros};
use options::Options;
use raw::Listener;
use recording::Recording;

/// How often messages are taken. The middleware notes when each arrived.
const TAKE_PERIOD: Duration = Duration::from_millis(5);
const GRAPH_PERIOD: Duration = Duration::from_millis(100);

/// Writes any topics to a bag.
pub fn recorder() -> ExitCode {
    ros::run("recorder", |ros| {
        let options = Options::new(&parameters::given(&ros.node)?, &ros.node.namespace()?)?;
        let listener = Listener::new(&format!("_{}_{}", ros.node.name()?, std::process::id()))?;
        let mut node =
            Recorder { options, listener, recording: None, used: vec![], is_annotated: false };
        let result = node.run(ros);
        let stopped = if node.recording.is_some() { node.stop(ros).map(drop) } else { Ok(()) };
        result.and(stopped)
    })
}

struct Recorder {
    options: Options,
    listener: Rc<Listener>,
    recording: Option<Recording>,
    used: Vec<PathBuf>,
    /// Whether this recording has the simulator's scenario and seed.
    is_annotated: bool,
}

impl Recorder {
    fn run(&mut self, ros: &mut Ros) -> Result<()> {
        if self.options.autostart {
            self.start(ros)?;
        }
        let mut starts = ros.serve::<Trigger::Service>("start")?;
        let mut stops = ros.serve::<Trigger::Service>("stop")?;
        let mut statuses = ros.serve::<Trigger::Service>("status")?;
        let mut parameters =
            Parameters::new(ros, flat(&self.options), descriptions::<Options>(), |name| {
                name == "output"
            })?;
        let (mut inquiry, mut next_graph) = (Inquiry::default(), Instant::now());
        while ros.is_running() && !self.recording.as_ref().is_some_and(Recording::has_failed) {
            ros.spin(TAKE_PERIOD);
            parameters.answer(&mut |changes| {
                self.options =
                    laid_over(&self.options, "", changes).map_err(|it| it.to_string())?;
                Ok(())
            });
            stops.answer(|_| response(self.stop(ros)));
            starts.answer(|_| response(self.start(ros)));
            statuses.answer(|_| {
                response(self.recording.as_ref().map(Recording::summary).context("not recording"))
            });
            let Some(recording) = &mut self.recording else { continue };
            recording.take()?;
            if Instant::now() >= next_graph {
                recording.discover(ros, &self.listener)?;
                recording.report(ros, false);
                if !self.is_annotated
                    && let Some(entries) = inquiry.poll(ros, &self.listener.topics()?)
                {
                    recording.annotate(entries);
                    self.is_annotated = true;
                }
                next_graph = Instant::now() + GRAPH_PERIOD;
            }
        }
        Ok(())
    }

    /// Gives the new bag's folder.
    fn start(&mut self, ros: &Ros) -> Result<String> {
        if let Some(recording) = &self.recording {
            bail!("already recording to {}", recording.folder.display());
        }
        let folder = self.options.folder(&self.used);
        let recording = self.recording.insert(Recording::start(folder.clone(), &self.options)?);
        recording.discover(ros, &self.listener)?;
        ros.info(&format!("recording to {}", folder.display()));
        self.is_annotated = false;
        self.used.push(folder.clone());
        Ok(folder.display().to_string())
    }

    fn stop(&mut self, ros: &Ros) -> Result<String> {
        let summary = self.recording.take().context("not recording")?.stop(ros)?;
        ros.info(&summary);
        Ok(summary)
    }
}

fn response(outcome: Result<String>) -> Trigger::Response {
    let success = outcome.is_ok();
    Trigger::Response { success, message: outcome.unwrap_or_else(|error| format!("{error:#}")) }
}
