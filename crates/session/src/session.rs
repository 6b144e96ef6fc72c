//! The loop's body: keep the pace, wait for the stack, step, and deliver.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use headland_messages::{DiagnosticStatus, Joy, Level, Message, Twist, TwistStamped};
use headland_model::settings::{Clock, TwistType};
use headland_model::time::{NANOS_PER_SECOND, Nanos};
use headland_runner::{BadInput, Pacer, Runner, Sink, Source};
use headland_sim::{Command, Failure};
use headland_view::View;

use crate::history::History;
use crate::lockstep::{Lockstep, Turn};
use crate::options::{Options, Tunings};
use crate::parameters::{Values, flat};
use crate::talk::{Answer, Event, Layout, Request, Scope, State, Subscription, TopicInfo};
use crate::wall::Wall;
use crate::{Backend, Outlet};

/// What a session is started with.
#[derive(Clone, Debug)]
pub struct Setting {
    pub source: Source,
    /// The node's parameters, but for the one that names the scenario.
    pub parameters: Values,
    /// Where snapshots may be saved. `None` is anywhere.
    pub writable: Option<Vec<PathBuf>>,
}

pub struct Session {
    pub(crate) setting: Setting,
    pub(crate) options: Options,
    pub(crate) runner: Runner,
    pub(crate) history: History,
    pub(crate) state: State,
    /// Simulated seconds per wall second.
    pub(crate) rate: f64,
    pub(crate) steps: Option<Steps>,
    pub(crate) lockstep: Option<Lockstep>,
    /// `start_paused` holds a run in lockstep, and the first command will start it.
    pub(crate) is_held: bool,
    pub(crate) listened: HashSet<String>,
    /// Waiting for an outlet.
    pub(crate) events: Vec<Event>,
    pacer: Pacer,
    wall: Option<Wall>,
    view: Option<View>,
    /// For each topic, whether the outlet gets it.
    heard: Vec<bool>,
    /// The robot that each command topic drives.
    drivers: HashMap<String, usize>,
    layout: Layout,
    is_over: bool,
}

/// A request for steps that is under way.
pub(crate) struct Steps {
    pub(crate) done: u64,
    pub(crate) left: u64,
    pub(crate) has_progress: bool,
}

/// An outlet that gets only the topics that it listens to.
struct Filtered<'a> {
    outlet: &'a mut dyn Outlet,
    heard: &'a [bool],
}

impl Sink for Filtered<'_> {
    fn listens_to(&self, topic: usize) -> bool {
        self.heard[topic]
    }

    fn deliver(&mut self, topic: usize, time: Nanos, cdr: &[u8]) -> Result<()> {
        if self.heard[topic] { self.outlet.deliver(topic, time, cdr) } else { Ok(()) }
    }
}

pub(crate) fn status(name: &str, level: Level, message: String) -> DiagnosticStatus {
    let (name, hardware_id) = (format!("simulator: {name}"), "simulator".into());
    DiagnosticStatus { level, name, message, hardware_id, values: Vec::new() }
}

impl Session {
    pub fn new(setting: Setting) -> Result<Session> {
        let started = Instant::now();
        let options = Options::new(&setting.parameters)?;
        let source = options.source(setting.source.clone(), &setting.parameters)?;
        let loaded = source.load()?;
        let history = History::new(source, &loaded);
        let mut runner = Runner::new(loaded.model, options.threads)
            .with_context(|| setting.source.scenario.clone())?;
        let tunings = Tunings::of(&runner.simulation).changed(&setting.parameters);
        tunings.map_err(BadInput::new)?.apply(&mut runner.simulation);
        let open = || View::open(options.view_port, history.world(), options.record.is_empty());
        let view = options.view.then(open).transpose()?;

        let model = runner.simulation.model();
        let names: Vec<&str> = model.actors.iter().map(|actor| actor.name.as_str()).collect();
        let mut events: Vec<Event> = loaded.warnings.into_iter().map(Event::Warning).collect();
        events.extend(view.iter().map(|view| Event::Info(format!("watch at {}", view.url()))));
        let load_time_s = started.elapsed().as_secs_f64();
        events.push(Event::Info(format!("{} loaded in {load_time_s:.2} s", names.join(", "))));
        let mut session = Session {
            state: if options.start_paused { State::Paused } else { State::Playing },
            rate: model.settings.rates.simulation,
            steps: None,
            lockstep: None,
            is_held: false,
            listened: HashSet::new(),
            pacer: Pacer::new(0.0),
            wall: (model.settings.clock == Clock::Wall).then(Wall::default),
            heard: Vec::new(),
            drivers: HashMap::new(),
            layout: Layout::default(),
            is_over: false,
            setting,
            options,
            runner,
            history,
            events,
            view,
        };
        session.begin();
        session.lay_out();
        Ok(session)
    }

    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// Prepares for a new outlet: it is told the layout, and sent the latched topics.
    pub fn greet(&mut self) {
        if !self.events.iter().any(|event| matches!(event, Event::Layout(_))) {
            self.events.push(Event::Layout(self.layout.clone()));
            self.runner.simulation.publish_latched();
        }
        self.set_pace();
    }

    /// Whoever held the outlet is gone: its commands, steps and subscriptions end.
    pub fn abandon(&mut self) {
        self.runner.simulation.cancel_commands();
        self.steps = None;
        self.events.clear();
        self.listened.clear();
        self.listen();
        if !self.is_held {
            self.lockstep = Lockstep::new(self.runner.simulation.model());
        }
    }

    /// After the start, a reset or a jump in time.
    pub(crate) fn begin(&mut self) {
        let model = self.runner.simulation.model();
        self.lockstep = Lockstep::new(model);
        self.is_held = self.lockstep.is_some() && self.state != State::Playing;
        self.set_pace();
    }

    pub(crate) fn set_pace(&mut self) {
        let waits_for_stack = self.lockstep.is_some() && self.rate < 0.0;
        self.pacer = Pacer::new(if waits_for_stack { 1.0 } else { self.rate });
        self.lockstep.iter_mut().for_each(Lockstep::rest);
        if let Some(wall) = &mut self.wall {
            self.runner.epoch = wall.epoch(self.runner.simulation.time(), Duration::ZERO);
            wall.unpin();
        }
    }

    /// A pace of 0 is a pause too.
    pub(crate) fn state(&self) -> State {
        if self.state == State::Playing && self.rate == 0.0 { State::Paused } else { self.state }
    }

    /// Lets a held run go. Its stack has had nothing to answer yet, unless it spoke first.
    pub(crate) fn release(&mut self, has_spoken: bool) {
        let simulation = &self.runner.simulation;
        if let Some(lockstep) = self.lockstep.as_mut().filter(|_| self.is_held) {
            lockstep.seat_all(simulation.model());
            if !has_spoken {
                lockstep.skip(simulation.time());
            }
        }
        self.is_held = false;
    }

    pub(crate) fn end_steps(&mut self) {
        if let Some(Steps { done, left, .. }) = self.steps.take() {
            self.runner.simulation.flush();
            self.events.push(Event::Stepped { done, left, is_over: true });
        }
    }

    /// Follows a change of the model, the sources or the parameters, and tells the outlet of it.
    pub(crate) fn lay_out(&mut self) {
        let simulation = &self.runner.simulation;
        let model = simulation.model();
        self.lockstep.iter_mut().for_each(|lockstep| lockstep.keep_to(model));
        self.drivers.clear();
        let mut subscriptions = Vec::new();
        for robot in 0..model.actors.len() {
            for (name, type_name) in headland_runner::command_topics(model, robot) {
                self.drivers.insert(name.clone(), robot);
                let twist =
                    (type_name == Twist::TYPE_NAME).then_some(model.settings.commands.twist);
                let is_stamped = twist == Some(TwistType::Stamped);
                subscriptions.push(Subscription {
                    name,
                    type_name: if is_stamped { TwistStamped::TYPE_NAME } else { type_name }.into(),
                    may_be_stamped: twist == Some(TwistType::Auto),
                    is_awaited: self.lockstep.is_some() && type_name != Joy::TYPE_NAME,
                });
            }
        }
        for input in simulation.inputs().into_iter().filter(|input| input.bag.is_none()) {
            let (name, type_name) = (input.topic, input.type_name.into());
            let device = Subscription { name, type_name, may_be_stamped: false, is_awaited: false };
            if !subscriptions.contains(&device) {
                subscriptions.push(device);
            }
        }
        let topics = self.runner.topics().iter().map(|topic| TopicInfo {
            name: topic.name.clone(),
            type_name: topic.type_name.into(),
            latched: topic.latched,
        });
        let layout = Layout {
            topics: topics.collect(),
            subscriptions,
            parameters: self.parameters().expect("parameters are plain data"),
            provenance: self.history.source().provenance(model),
        };
        if layout != self.layout {
            self.events.push(Event::Layout(layout.clone()));
            self.layout = layout;
        }
        self.listen();
    }

    fn parameters(&self) -> Result<Values> {
        let (simulation, mut values) = (&self.runner.simulation, self.setting.parameters.clone());
        values.extend(flat(&self.options)?);
        values.extend(flat(&simulation.model().settings)?);
        values.extend(flat(&Tunings::of(simulation))?);
        values.insert("seed".into(), simulation.model().seed.into());
        values.insert("rates.simulation".into(), self.rate.into());
        Ok(values)
    }

    pub(crate) fn listen(&mut self) {
        let is_recorded = !self.options.record.is_empty();
        let topics = self.runner.topics().iter();
        self.heard = topics
            .map(|it| is_recorded || it.latched || self.listened.contains(&it.name))
            .collect();
    }

    fn with_sinks<T>(
        &mut self,
        outlet: &mut dyn Outlet,
        act: impl FnOnce(&mut Runner, &mut [&mut dyn Sink]) -> T,
    ) -> T {
        act(&mut self.runner, &mut [&mut Filtered { outlet, heard: &self.heard }, &mut self.view])
    }

    fn attend_view(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        let is_paused = self.state() != State::Playing;
        let Some(view) = &mut self.view else { return Ok(()) };
        let request = match view.attend(&mut self.runner, is_paused) {
            None => return Ok(()),
            Some(headland_view::Request::Reset) => Request::Reset(Scope::ALL),
            Some(headland_view::Request::Pause) => Request::SetState(State::Paused),
            Some(headland_view::Request::Resume) => Request::SetState(State::Playing),
        };
        self.call(request, outlet).map(drop)
    }

    /// How long the next step has to wait for the stack.
    fn await_stack(&mut self, now: Instant) -> Duration {
        let simulation = &mut self.runner.simulation;
        let time = simulation.time();
        let Some(lockstep) = self.lockstep.as_mut().filter(|it| it.is_due(time)) else {
            return Duration::ZERO;
        };
        simulation.flush();
        let (commands, given_up) = match lockstep.turn(time, now) {
            Turn::Wait(wait) => return wait,
            Turn::Go { commands, given_up } => (commands, given_up),
        };
        for (name, command) in commands {
            if let Some(robot) = simulation.model().actor_named(&name) {
                simulation.command(robot, command);
            }
        }
        let timeout_s = simulation.model().settings.lockstep.timeout;
        for name in given_up {
            self.events.push(Event::Warning(format!(
                "lockstep: no command for {name} in {timeout_s} s; it is not waited for until the next"
            )));
            self.set_pace();
            self.report();
        }
        Duration::ZERO
    }

    /// How long the next step has to wait for the wall clock.
    fn await_pace(&mut self, now: Instant) -> Duration {
        let (time, step) = (self.runner.simulation.time(), self.runner.simulation.model().step);
        if self.steps.is_some() || self.lockstep.as_ref().is_some_and(Lockstep::is_engaged) {
            return Duration::ZERO;
        }
        let Some(wall) = &mut self.wall else { return self.pacer.wait(time, now) };
        // No stamp may lie ahead of the system's clock, so it is the step's end that is due.
        let wait = self.pacer.wait(time + step, now);
        if wait.is_zero() {
            let delay = self.pacer.delay(time + step, now);
            wall.count(delay);
            self.runner.epoch = wall.epoch(time + step, delay);
        }
        wait
    }

    /// Publishes what only a session knows. It depends on the wall clock, so a plain run has none.
    fn report(&mut self) {
        let step = self.runner.simulation.model().step;
        let lockstep = self.lockstep.as_ref().map(|lockstep| match lockstep.silent.join(", ") {
            names if names.is_empty() => status("lockstep", Level::Ok, "OK".into()),
            names => status("lockstep", Level::Error, format!("no commands for {names}")),
        });
        let wall = self.wall.as_mut().map(|wall| wall.report(step));
        if let Some(status) = wall.or(lockstep) {
            self.runner.simulation.diagnose(status);
        }
    }

    fn step(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        self.with_sinks(outlet, |runner, sinks| runner.step(sinks))?;
        let (time, step) = (self.runner.simulation.time(), self.runner.simulation.model().step);
        if time % NANOS_PER_SECOND < step {
            self.report();
        }
        let Some(steps) = &mut self.steps else { return Ok(()) };
        (steps.done, steps.left) = (steps.done + 1, steps.left - 1);
        let Steps { done, left, has_progress } = *steps;
        if left == 0 {
            self.end_steps();
        } else if has_progress {
            self.events.push(Event::Stepped { done, left, is_over: false });
        }
        Ok(())
    }

    pub(crate) fn end(&mut self, outcome: Result<()>, outlet: &mut dyn Outlet) -> Result<()> {
        let outcome = match outcome {
            Ok(()) => self.with_sinks(outlet, |runner, sinks| runner.finish(sinks)),
            failed => failed,
        };
        let error = match outcome {
            Err(error) if !error.is::<Failure>() => return Err(error),
            outcome => outcome.err().map(|failure| failure.to_string()),
        };
        self.end_steps();
        self.is_over = true;
        self.events.push(Event::End { time_ns: self.runner.simulation.time(), error });
        self.tell(outlet)
    }
}

impl Backend for Session {
    /// A layout goes before the messages that need it, and every other event after them.
    fn tell(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        self.events.extend(self.runner.take_warnings().into_iter().map(Event::Warning));
        let layouts = self.events.extract_if(.., |event| matches!(event, Event::Layout(_)));
        layouts.last().map_or(Ok(()), |layout| outlet.event(layout))?;
        self.with_sinks(outlet, |runner, sinks| runner.deliver(sinks))?;
        self.events.drain(..).try_for_each(|event| outlet.event(event))
    }

    fn advance(&mut self, outlet: &mut dyn Outlet) -> Result<Duration> {
        self.tell(outlet)?;
        self.attend_view(outlet)?;
        if self.is_over || self.steps.is_none() && self.state() != State::Playing {
            return Ok(Duration::MAX);
        }
        let now = Instant::now();
        let wait = match self.await_stack(now) {
            Duration::ZERO => self.await_pace(now),
            wait => wait,
        };
        if wait.is_zero() {
            // A page can open or close at any time.
            if self.view.is_some() || self.runner.simulation.time() == 0 {
                self.with_sinks(outlet, |runner, sinks| runner.skip_unheard(sinks));
            }
            let outcome = self.step(outlet);
            let simulation = &self.runner.simulation;
            let is_done = simulation.model().duration.is_some_and(|end| simulation.time() >= end);
            if outcome.is_err() || is_done {
                self.end(outcome, outlet)?;
            }
        }
        self.tell(outlet)?;
        Ok(wait)
    }

    fn call(&mut self, request: Request, outlet: &mut dyn Outlet) -> Result<Answer> {
        self.tell(outlet)?;
        let is_quit = request == Request::Quit;
        let answer = self.answer(request);
        self.with_sinks(outlet, |runner, sinks| runner.skip_unheard(sinks));
        if is_quit {
            self.close(outlet)?;
        }
        self.tell(outlet)?;
        Ok(answer)
    }

    fn receive(&mut self, topic: &str, mut message: Message) {
        let simulation = &mut self.runner.simulation;
        let Some(&robot) = self.drivers.get(topic) else {
            headland_runner::shift_stamps(&mut message, -self.runner.epoch);
            return simulation.receive(topic, &message);
        };
        let Some(command) = Command::of(message) else { return };
        match &mut self.lockstep {
            Some(lockstep) if !matches!(command, Command::Joy(_)) => {
                lockstep.hear(&simulation.model().actors[robot].name, command);
                if self.is_held && self.options.start_paused {
                    self.release(true);
                    self.state = State::Playing;
                }
            }
            _ => simulation.command(robot, command),
        }
    }

    fn close(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        if self.is_over { Ok(()) } else { self.end(Ok(()), outlet) }
    }
}
