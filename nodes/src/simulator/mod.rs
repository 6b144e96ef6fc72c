//! The simulation as a node, whether it runs in this process or behind a socket.

mod entities;
mod front;
mod hub;
mod inputs;
mod own;
mod resets;
mod services;
mod standard;
mod steps;
pub(crate) mod twist;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use headland_session::cosim::Client;
use headland_session::{
    BadInput, Junit, LocalBackend, Registry, Request, Ruling, Scenario, record_folder,
};

use crate::parameters::{self, Parameters, Values};
use crate::ros;
use front::Front;
use hub::Hub;
use resets::Resets;
use services::Services;
use steps::Steps;

/// How often commands and requests are read while steps are due.
const RECEIVE_PERIOD: Duration = Duration::from_millis(1);
/// How often the node looks for new publishers and subscribers, and the longest that it sleeps.
const GRAPH_PERIOD: Duration = Duration::from_millis(20);
/// For the last messages to reach their subscribers before the publishers go.
const LINGER: Duration = Duration::from_millis(200);

/// The parameters that the simulation does not know, and what they mean.
const OWN_PARAMETERS: [(&str, &str); 5] = [
    ("junit", "A file in which to write the verdict, as JUnit XML."),
    ("options", "The scenario: a file or a built-in name."),
    ("server", "The address of `headland serve`."),
    ("token_file", "A file that holds the server's token."),
    ("reset_services", "std_srvs/Empty services to call whenever the clock has gone back."),
];

/// The simulator in this process, with these components.
pub fn native_node(registry: &Registry) -> ExitCode {
    ros::run("native_node", |ros| {
        let (mut parameters, mut own) = (parameters::given(&ros.node)?, Values::new());
        let scenario = take("options", "polibot".to_owned(), &mut parameters, &mut own)?;
        let resets = take("reset_services", Vec::new(), &mut parameters, &mut own)?;
        let (junit, record) = (take_junit(&mut parameters, &mut own)?, record_folder(&parameters)?);
        let mut backend =
            LocalBackend::new(Scenario::new(scenario, Vec::new(), registry), parameters)?;
        run(Hub::new(&mut backend, Front::new(ros, own, record)), &resets, junit)
    })
}

/// The same node, for the simulator in `headland serve`.
pub fn cosim_node() -> ExitCode {
    ros::run("cosim_node", |ros| {
        let (mut parameters, mut own) = (parameters::given(&ros.node)?, Values::new());
        if parameters.contains_key("options") {
            let cause = "cosim_node has no `options`: give the scenario to `headland serve`";
            return Err(BadInput::new(cause).into());
        }
        let server = take("server", "127.0.0.1:5555".to_owned(), &mut parameters, &mut own)?;
        let file = take("token_file", String::new(), &mut parameters, &mut own)?;
        let token =
            headland_session::cosim::token(Some(Path::new(&file)).filter(|_| !file.is_empty()))?;
        let resets = take("reset_services", Vec::new(), &mut parameters, &mut own)?;
        let (junit, record) = (take_junit(&mut parameters, &mut own)?, record_folder(&parameters)?);
        let mut client = Client::new(&server, token, parameters)?;
        run(Hub::new(&mut client, Front::new(ros, own, record)), &resets, junit)
    })
}

/// Moves a parameter that the simulation does not know to the node's own.
fn take<T>(name: &str, default: T, given: &mut Values, own: &mut Values) -> Result<T>
where
    T: serde::Serialize + serde::de::DeserializeOwned,
{
    let value = parameters::laid_over(&default, name, given)?;
    given.remove(name);
    own.insert(name.into(), serde_json::to_value(&value)?);
    Ok(value)
}

fn take_junit(given: &mut Values, own: &mut Values) -> Result<Option<Junit>> {
    let path = take("junit", String::new(), given, own)?;
    Ok((!path.is_empty()).then(|| Junit::new(path.as_ref())).transpose()?)
}

fn run(mut hub: Hub, reset_services: &[String], junit: Option<Junit>) -> Result<()> {
    let result =
        serve(&mut hub, reset_services).and_then(|()| Ok(hub.backend.close(&mut hub.front)?));
    let closed = hub.front.close();
    std::thread::sleep(LINGER);
    let (has_ended, ruling) = (hub.front.end.is_some(), hub.front.ruling);
    let failure = ruling.as_ref().map_or(hub.front.end.flatten(), Ruling::failure);
    let outcome =
        hub.error.or(failure.map(|it| anyhow!(it))).map_or(Ok(()), Err).and(result).and(closed);
    let ruling = ruling.unwrap_or_else(|| {
        let left = (!has_ended).then(|| "the node left before the run's end".into());
        Ruling {
            cut_short: outcome.as_ref().err().map(|error| format!("{error:#}")).or(left),
            ..Ruling::default()
        }
    });
    let suite = hub.front.provenance.get("scenario").map_or("headland", String::as_str);
    outcome.and(junit.map_or(Ok(()), |it| Ok(it.write(suite, &ruling.cases())?)))
}

fn serve(hub: &mut Hub, reset_services: &[String]) -> Result<()> {
    let values = loop {
        hub.backend.tell(&mut hub.front)?;
        match hub.front.parameters.take() {
            Some(values) => break values,
            None if hub.is_running() => {}
            None => return Ok(()),
        }
    };
    let mut services = Services::default();
    for add in [own::add, entities::add, standard::add] {
        add(&mut services, hub.front.ros)?;
    }
    let mut steps = Steps::new(hub.front.ros)?;
    let mut resets = Resets::new(hub.front.ros, reset_services)?;
    let mut meanings = headland_session::parameter_descriptions();
    meanings.extend(OWN_PARAMETERS.map(|(name, text)| (name.into(), text.into())));
    // Last, so that whoever waits for these services finds all else ready.
    let mut parameters =
        Parameters::new(hub.front.ros, values, meanings, headland_session::is_changeable)?;
    let (mut next_receive, mut next_graph) = (Instant::now(), Instant::now());
    while hub.is_running() {
        let now = Instant::now();
        if now >= next_graph {
            hub.front.inputs.follow_publishers(hub.front.ros)?;
            hub.follow_subscribers();
            hub.front.check_clock()?;
            hub.front.report_link(hub.backend.trouble(), now)?;
            resets.follow(hub.front.clock, now)?;
            next_graph = now + GRAPH_PERIOD;
        }
        let wait = hub.backend.advance(&mut hub.front)?;
        steps.follow(hub);
        if !wait.is_zero() || now >= next_receive {
            hub.receive(wait.min(GRAPH_PERIOD));
            services.answer(hub);
            steps.answer(hub);
            hub.front.parameters.take().into_iter().for_each(|values| parameters.replace(values));
            parameters.answer(&mut |changes| {
                let answer = hub.call(Request::SetParameters(changes.clone()));
                answer.map(drop).map_err(|refusal| refusal.message)
            });
            next_receive = Instant::now() + RECEIVE_PERIOD;
        }
    }
    steps.follow(hub);
    Ok(())
}
