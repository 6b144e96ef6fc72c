//! The simulation as a node: one loop that takes commands, steps, publishes and keeps the pace.

mod commands;
mod faults;
mod options;
mod twist;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::Result;
use headland_model::time::seconds;
use headland_runner::{Bag, Pacer, Runner, Sink};
use headland_sim::Reset;
use headland_view::{Request, View};

use crate::parameters::{self, Parameters};
use crate::ros::{self, Ros};
use crate::topics::Publishers;
use commands::Commands;
use faults::Faults;
use options::{Live, Options};

/// How often commands and requests are read while steps are due.
const RECEIVE_PERIOD: Duration = Duration::from_millis(1);
/// How often the node looks for new publishers and subscribers, and the longest that it sleeps.
const GRAPH_PERIOD: Duration = Duration::from_millis(20);
/// For the last messages to reach their subscribers before the publishers go.
const LINGER: Duration = Duration::from_millis(200);

pub fn native_node() -> ExitCode {
    ros::run("native_node", |ros| {
        let mut node = Simulator::start(ros)?;
        let started = Instant::now();
        let result = node.run(ros);
        node.report(ros, started.elapsed());
        let closed = node.bag.take().map_or(Ok(()), Bag::finish);
        std::thread::sleep(LINGER);
        result.and(closed)
    })
}

struct Simulator {
    runner: Runner,
    live: Live,
    pacer: Pacer,
    /// The wall time spent paused.
    paused: Duration,
    publishers: Publishers,
    bag: Option<Bag>,
    view: Option<View>,
    commands: Commands,
    faults: Faults,
    parameters: Parameters,
}

impl Simulator {
    fn start(ros: &mut Ros) -> Result<Self> {
        let started = Instant::now();
        let given = parameters::given(&ros.node)?;
        let options = Options::new(&given)?;
        let source = options.source(&given)?;
        let loaded = source.load()?;
        loaded.warnings.iter().for_each(|warning| ros.warn(warning));
        let model = loaded.model;
        let live = Live::new(&options, &model, &given)?;
        let values = options.values(&model, &live, &given)?;
        let runner = Runner::new(model, options.threads)?;
        let model = runner.simulation.model();

        let publishers = Publishers::new(ros, runner.topics())?;
        let commands = Commands::new(ros, model)?;
        let open = || View::open(options.view_port, &source.scenario, options.record.is_empty());
        let view = options.view.then(open).transpose()?;
        view.iter().for_each(|view| ros.info(&format!("watch at {}", view.url())));
        let bag = if options.record.is_empty() {
            None
        } else {
            let (folder, namespace) = (Path::new(&options.record), ros.node.namespace()?);
            let bag = Bag::create(folder, runner.topics(), &namespace, source.provenance(model))?;
            ros.info(&format!("recording to {}", folder.display()));
            Some(bag)
        };
        let names: Vec<String> = model.actors.iter().map(|actor| actor.name.clone()).collect();
        let mut node = Self {
            runner,
            pacer: Pacer::new(live.pace()),
            paused: Duration::ZERO,
            live,
            publishers,
            bag,
            view,
            commands,
            faults: Faults::new(ros)?,
            // Last, so that whoever waits for these services finds all else ready.
            parameters: Parameters::new(ros, values, Live::is_changeable)?,
        };
        node.apply_live();
        ros.info(&format!(
            "{} loaded in {:.2} s",
            names.join(", "),
            started.elapsed().as_secs_f64()
        ));
        Ok(node)
    }

    fn run(&mut self, ros: &mut Ros) -> Result<()> {
        let (mut next_receive, mut next_graph) = (Instant::now(), Instant::now());
        self.with_sinks(|runner, sinks| runner.deliver(sinks))?;
        let end = self.runner.simulation.model().duration;
        while ros.is_running() && end.is_none_or(|end| self.runner.simulation.time() < end) {
            let now = Instant::now();
            self.attend_view()?;
            if now >= next_graph {
                self.commands.follow_publishers(ros)?;
                self.with_sinks(|runner, sinks| runner.skip_unheard(sinks));
                next_graph = now + GRAPH_PERIOD;
            }
            let wait = self.pacer.wait(self.runner.simulation.time(), now);
            if !wait.is_zero() || now >= next_receive {
                self.receive(ros, wait.min(GRAPH_PERIOD));
                next_receive = Instant::now() + RECEIVE_PERIOD;
            }
            if wait == Duration::MAX {
                self.paused += now.elapsed();
            } else if wait.is_zero() && self.live.pace() != 0.0 {
                self.with_sinks(|runner, sinks| runner.step(sinks))?;
            }
            self.runner.simulation.take_warnings().iter().for_each(|warning| ros.warn(warning));
        }
        self.with_sinks(|runner, sinks| runner.finish(sinks))
    }

    fn with_sinks<T>(&mut self, act: impl FnOnce(&mut Runner, &mut [&mut dyn Sink]) -> T) -> T {
        act(&mut self.runner, &mut [&mut self.publishers, &mut self.bag, &mut self.view])
    }

    fn attend_view(&mut self) -> Result<()> {
        let Some(view) = &mut self.view else { return Ok(()) };
        match view.attend(&mut self.runner, self.live.pace() == 0.0) {
            None => return Ok(()),
            Some(Request::Reset) => self.runner.simulation.reset(Reset::ALL)?,
            Some(pause) => self.live.is_paused = pause == Request::Pause,
        }
        self.apply_live();
        self.with_sinks(|runner, sinks| runner.deliver(sinks))
    }

    /// Waits at most `timeout` for something to arrive, and acts on all that has.
    fn receive(&mut self, ros: &mut Ros, mut timeout: Duration) {
        // Bounded, so that a flood of commands cannot keep the simulation from stepping.
        for _ in 0..commands::QOS.depth {
            ros.spin(std::mem::take(&mut timeout));
            if !self.commands.pass_on(ros, &mut self.runner.simulation) {
                break;
            }
        }
        self.faults.answer(ros, &mut self.runner.simulation);
        let mut has_changed = false;
        self.parameters.answer(ros, &mut |changes| {
            self.live = self.live.changed(changes)?;
            has_changed = true;
            Ok(())
        });
        if has_changed {
            self.apply_live();
        }
    }

    fn apply_live(&mut self) {
        self.pacer = Pacer::new(self.live.pace());
        for (robot, (_, tuning)) in self.live.tunings.iter().enumerate() {
            self.runner.simulation.set_tuning(robot, *tuning);
        }
        // Whoever subscribed during a pause gets the very first samples.
        self.with_sinks(|runner, sinks| runner.skip_unheard(sinks));
    }

    fn report(&self, ros: &Ros, wall: Duration) {
        ros.info(&format!(
            "simulated {:.2} s in {:.2} s, and sent {} messages",
            seconds(self.runner.simulation.time()),
            wall.saturating_sub(self.paused).as_secs_f64(),
            self.runner.counts().map(|(_, count)| count).sum::<u64>(),
        ));
    }
}
