//! A session in this process, with a node's parameters, and what each request does to it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use headland_load::Kind;
use headland_messages::Message;
use headland_model::settings::Clock;
use headland_model::time::seconds;

use super::interface::Backend;
use super::layout;
use super::options::{OwnParameters, is_changeable};
use crate::entities;
use crate::error::{BadInput, Error, Result};
use crate::gains::Gains;
use crate::outlet::Outlet;
use crate::parameters::{Values, flat, laid_over};
use crate::protocol::{Answer, Code, Event, Layout, Refusal, Reply, Request, failed};
use crate::scenario::Scenario;
use crate::session::{Mode, Options, Session};

/// A live [`Session`] behind the requests and events of the protocol.
pub struct LocalBackend {
    session: Session,
    own: OwnParameters,
    /// The parameters that the user has given, at the start or since.
    given: Values,
    /// Where snapshots may be saved. `None` is anywhere.
    writable: Option<Vec<PathBuf>>,
    /// The last that the outlet was told.
    layout: Option<Layout>,
    /// The session's revision at that time, unless a request may have changed the layout since.
    laid_out_at: Option<u64>,
    /// The wall time of the steps so far, without the pauses.
    busy: Duration,
    busy_since: Option<Instant>,
    /// It was asked to end, which is as good as reaching its end.
    has_quit: bool,
    is_over: bool,
}

impl LocalBackend {
    /// `parameters` are a node's, but for the one that names the scenario.
    pub fn new(scenario: Scenario, parameters: Values) -> Result<LocalBackend> {
        let started = Instant::now();
        let own = OwnParameters::new(&parameters)?;
        let scenario = own.scenario(scenario, &parameters);
        let loaded = scenario.load()?;
        let options = Options {
            mode: Mode::Live,
            threads: own.threads,
            is_paused: own.start_paused,
            is_recorded: !own.record.is_empty(),
        };
        let mut session = Session::new(scenario.clone(), &loaded, options)
            .map_err(|error| error.in_scenario(&scenario.name))?;
        session.listen([]);
        Gains::of(session.simulation()).changed(&parameters)?.apply(session.simulation_mut());

        let url = own.view.then(|| session.open_view(own.view_port)).transpose()?;
        let names: Vec<&str> = loaded.model.robots.iter().map(|it| it.name.as_str()).collect();
        let load_time_s = started.elapsed().as_secs_f64();
        let news = url.map(|url| format!("watch at {url}")).into_iter();
        let news = news.chain([format!("{} loaded in {load_time_s:.2} s", names.join(", "))]);
        let events = loaded.warnings.into_iter().map(Event::Warning).chain(news.map(Event::Info));
        events.for_each(|event| session.announce(event));
        Ok(LocalBackend {
            session,
            own,
            given: parameters,
            writable: None,
            layout: None,
            laid_out_at: None,
            busy: Duration::ZERO,
            busy_since: None,
            has_quit: false,
            is_over: false,
        })
    }

    /// Snapshots may then be saved only in these folders.
    pub(crate) fn writing_only_in(self, folders: Vec<PathBuf>) -> LocalBackend {
        LocalBackend { writable: Some(folders), ..self }
    }

    /// Prepares for a new outlet: it is told the layout, and sent the latched topics.
    pub(crate) fn greet(&mut self) {
        if self.layout.take().is_some() {
            self.session.simulation_mut().publish_latched();
        }
        self.laid_out_at = None;
        self.session.set_rate(self.session.rate());
    }

    /// Whoever held the outlet is gone: its commands, steps and subscriptions end.
    pub(crate) fn abandon(&mut self) {
        self.stop_watch();
        self.session.abandon();
    }

    /// A layout goes before the messages that need it.
    fn lay_out(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        let revision = self.session.revision();
        if self.laid_out_at.replace(revision) == Some(revision) {
            return Ok(());
        }
        let mut parameters = self.given.clone();
        parameters.retain(|name, _| !is_changeable(name));
        parameters.extend(flat(&self.own));
        let layout = layout::of(&self.session, parameters);
        match self.layout.replace(layout.clone()) {
            Some(told) if told == layout => Ok(()),
            _ => outlet.event(Event::Layout(layout)),
        }
    }

    fn answer(&mut self, request: Request) -> Answer {
        let session = &mut self.session;
        let (simulation, time_ns) = (session.simulation(), session.stamp());
        let listed = |entities| Ok(Reply::Entities { time_ns, entities });
        match request {
            Request::Status => return Ok(Reply::Status { state: session.state(), time_ns }),
            Request::Places => return Ok(Reply::Places(entities::places(simulation.model()))),
            Request::Catalogue => {
                let [robots, worlds] =
                    [Kind::Robot, Kind::World].map(|kind| kind.names().map(String::from).collect());
                return Ok(Reply::Catalogue { robots, worlds, world: session.world().into() });
            }
            Request::Entities => return listed(entities::list(simulation, |_| true)),
            Request::Entity(name) => return listed(vec![entities::find(simulation, &name)?]),
            Request::Spawn { name, may_rename, resource, at } => {
                return session.spawn(&name, may_rename, resource, &at).map(Reply::Name);
            }
            Request::Listen(topics) => session.listen(topics),
            Request::Step { steps, progress } => session.start_steps(steps, progress)?,
            Request::CancelSteps | Request::Quit => session.end_steps(),
            Request::SetState(state) => session.set_state(state)?,
            Request::Reset(scope) => session.reset(scope)?,
            Request::InjectFault(yaml) => session.inject(&yaml).map_err(failed)?,
            Request::SetSource { robot, sensor, source } => {
                session.set_source(&robot, &sensor, source.as_deref())?
            }
            Request::Delete(name) => session.delete(&name)?,
            Request::Move { name, to } => session.move_entity(&name, &to)?,
            Request::LoadWorld { uri, is_strict } => session.load_world(&uri, is_strict)?,
            Request::SetParameters(values) => {
                self.set_parameters(&values).map_err(|cause| Code::BadParameter.because(cause))?
            }
            Request::SaveSnapshot(path) => self.save(&path)?,
            Request::LoadSnapshot(path) => self.resume(&path)?,
        }
        Ok(Reply::Done)
    }

    fn set_parameters(&mut self, values: &Values) -> Result<(), BadInput> {
        if let Some(name) = values.keys().find(|name| !is_changeable(name)) {
            return Err(BadInput::new(format!("{name} can only be set at start-up")));
        }
        let session = &mut self.session;
        let gains = Gains::of(session.simulation()).changed(values)?;
        let rate = laid_over(&session.rate(), "rates.simulation", values)?;
        let is_paused = laid_over(&None::<bool>, "start_paused", values)?;
        let is_on_wall_clock = session.simulation().model().settings.clock == Clock::Wall;
        if is_on_wall_clock && ![0.0, 1.0].contains(&rate) {
            return Err(BadInput::new("with `clock: wall`, `rates.simulation` is 1 or 0"));
        }
        gains.apply(session.simulation_mut());
        self.given.extend(values.clone());
        self.laid_out_at = None;
        if rate != session.rate() {
            session.set_rate(rate);
        }
        if let Some(is_paused) = is_paused {
            self.own.start_paused = is_paused;
            session.set_paused(is_paused);
        }
        Ok(())
    }

    fn save(&mut self, path: &Path) -> Result<(), Refusal> {
        if let Some(writable) = &self.writable {
            let folder =
                std::path::absolute(path).ok().and_then(|it| it.parent()?.canonicalize().ok());
            let mut allowed = writable.iter().flat_map(|it| it.canonicalize());
            let is_allowed = folder.is_some_and(|folder| allowed.any(|it| folder.starts_with(it)));
            if !is_allowed || headland_formats::fence::hides(path) {
                let path = path.display();
                return Err(failed(format!(
                    "`{path}` is not in a folder that the server may write"
                )));
            }
        }
        self.session.save(path).map_err(failed)
    }

    /// The gains that were given as parameters stay.
    fn resume(&mut self, path: &Path) -> Result<(), Refusal> {
        self.session.check_rewind()?;
        self.session.resume(path).map_err(failed)?;
        let simulation = self.session.simulation_mut();
        Gains::of(simulation).overlaid(&self.given).map_err(failed)?.apply(simulation);
        simulation.repeat_clock();
        Ok(())
    }

    fn stop_watch(&mut self) {
        self.busy += self.busy_since.take().map_or(Duration::ZERO, |since| since.elapsed());
    }
}

impl Backend for LocalBackend {
    fn tell(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        self.lay_out(outlet)?;
        self.session.tell(outlet)
    }

    fn advance(&mut self, outlet: &mut dyn Outlet) -> Result<Duration> {
        if self.is_over {
            return Ok(Duration::MAX);
        }
        self.lay_out(outlet)?;
        match self.session.advance(outlet) {
            Err(Error::Failed(_)) => self.close(outlet)?,
            Ok(_) if self.session.is_at_end() => self.close(outlet)?,
            Ok(Duration::MAX) => self.stop_watch(),
            outcome => {
                self.busy_since.get_or_insert_with(Instant::now);
                return outcome;
            }
        }
        Ok(if self.is_over { Duration::ZERO } else { Duration::MAX })
    }

    fn call(&mut self, request: Request, outlet: &mut dyn Outlet) -> Result<Answer> {
        self.tell(outlet)?;
        self.has_quit |= request == Request::Quit;
        let answer = self.answer(request);
        if self.has_quit {
            self.close(outlet)?;
        }
        self.tell(outlet).map(|()| answer)
    }

    fn receive(&mut self, topic: &str, message: Message) {
        self.session.receive(topic, message);
    }

    fn close(&mut self, outlet: &mut dyn Outlet) -> Result<()> {
        if std::mem::replace(&mut self.is_over, true) {
            return Ok(());
        }
        self.lay_out(outlet)?;
        let error = match self.session.close(outlet) {
            Err(Error::Failed(failure)) => Some(failure.to_string()),
            outcome => outcome.map(|()| None)?,
        };
        self.stop_watch();
        let time_ns = self.session.simulation().time();
        outlet.event(Event::Info(format!(
            "simulated {:.2} s in {:.2} s, and made {} messages",
            seconds(time_ns),
            self.busy.as_secs_f64(),
            self.session.counts().map(|(_, count)| count).sum::<u64>(),
        )))?;
        let is_stopped = self.session.is_unfinished() && !self.has_quit;
        let stopped = is_stopped
            .then(|| format!("the run was stopped at {:.2} s, before its end", seconds(time_ns)));
        let is_judged = !self.session.simulation().model().requirements.is_empty();
        let ruling = is_judged.then(|| self.session.ruling(error.clone().or(stopped)));
        for verdict in ruling.iter().flat_map(|it| &it.verdicts).filter(|it| it.passed) {
            outlet.event(Event::Info(verdict.to_string()))?;
        }
        outlet.event(Event::End { time_ns, error, ruling })
    }
}
