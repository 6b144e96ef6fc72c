//! From a sweep file to a [`Sweep`]: the keys to vary, the files that its runs read, and what they
//! must meet.

use std::collections::BTreeMap;
use std::path::Path;

use headland_formats::fence::reads_of;
use headland_load::{Error, Loaded, Loader, Node, Number, Resolved, Result};
use headland_model::figures::Threshold;
use headland_model::random::Stream;
use headland_session::{Registry, Scenario};

use crate::distribution::Distribution;
use crate::figures;
use crate::file::{self, SweepFile};
use crate::plan::{Settings, Sweep, VERSION, Varied};
use crate::survey::{Survey, code_digests};

const MOST_RUNS: u64 = 100_000_000;
/// How many runs, from all over the sweep, are tried in search of one that loads.
const PROBES: u64 = 24;
/// With more combinations than this, the keys that pick files are changed one at a time.
const MOST_COMBINATIONS: usize = 1000;

impl Sweep {
    /// Reads a sweep file, and loads enough of its runs to know their files and figures.
    pub fn read(path: &Path, registry: &Registry) -> Result<Sweep> {
        Sweep::from_text(&headland_formats::text::read(path)?, path, registry)
    }

    /// Paths in the text start from the folder of `path`, which is not read.
    pub fn from_text(text: &str, path: &Path, registry: &Registry) -> Result<Sweep> {
        let document = headland_load::document(text, path)?;
        let file: SweepFile = document.read()?;
        let named = file.scenario.as_ref().ok_or(document.error("`scenario` is missing"))?;
        let scenario = scenario(named, path)?;
        let set = file::entries(file.set.as_ref())?;
        let grid = file::entries(file.grid.as_ref())?;
        let grid = grid.into_iter().map(|(key, node)| Ok((key, file::axis(node)?)));
        let mut sweep = Sweep {
            path: path.into(),
            text: text.into(),
            loader: Scenario::new(&scenario, Vec::new(), registry).loader(),
            registry: registry.clone(),
            scenario,
            scenario_as_written: named.read()?,
            set: set.into_iter().map(|(key, node)| (key, node.flow())).collect(),
            seed: 0,
            samples: file.samples.unwrap_or(if file.vary.is_some() { 100 } else { 1 }),
            grid: grid.collect::<Result<_>>()?,
            varied: Vec::new(),
            requirements: Vec::new(),
            limit: None,
            most_unpassed: 0,
            figures: Vec::new(),
            survey: Survey::default(),
            files: BTreeMap::new(),
            fingerprint: Stream::new(0).named(VERSION),
            warnings: Vec::new(),
        };
        let mut sizes = sweep.grid.iter().map(|(_, values)| values.len() as u64);
        let runs = sizes.try_fold(sweep.samples, u64::checked_mul);
        if !runs.is_some_and(|runs| (1..=MOST_RUNS).contains(&runs)) {
            let rule = format!("`samples` times the grid's points must be from 1 to {MOST_RUNS}");
            return Err(Error::new(path, rule));
        }
        let most_robots = sweep.settle(&file)?;
        sweep.take_survey(most_robots)?;
        sweep.read_requirements(&file)?;
        Ok(sweep)
    }

    /// Works out what depends on the scenario's files: the seeds and the keys to vary.
    /// Returns the most robots that a run has.
    fn settle(&mut self, file: &SweepFile) -> Result<usize> {
        let vary = file::entries(file.vary.as_ref())?;
        let distributions: Vec<_> =
            vary.iter().map(|(_, node)| Distribution::read(node)).collect::<Result<_>>()?;
        let choices = vary.iter().zip(&distributions).filter_map(|((key, _), it)| match it {
            Distribution::Choice(values) if !key.contains('*') => {
                Some((key.clone(), values.clone()))
            }
            _ => None,
        });
        let variants = self.variants(self.grid.iter().cloned().chain(choices).collect())?;
        let stated = |key: &str| variants[0].numbers.get(key).map(|number| number.value as u64);
        self.seed = file.seed.or(stated("seed")).unwrap_or(1);
        if !file.new_worlds && stated("world_seed").is_none() {
            self.set.insert(0, ("world_seed".into(), stated("seed").unwrap_or(1).to_string()));
        } else if file.new_worlds && stated("world_seed").is_some() {
            self.warnings
                .push("`new_worlds` does nothing, as the scenario has a `world_seed`".into());
        }
        let has =
            |robot| variants.iter().any(|it| it.text.contains(&format!("\nrobots.{robot}: ")));
        let most_robots = (0..).take_while(|&robot: &usize| has(robot)).count();

        let numbers: Vec<_> = variants.iter().flat_map(|it| &it.numbers).collect();
        let mut entries: Vec<_> = vary.iter().zip(distributions).collect();
        // A key that is named outright is not taken by a `*`.
        entries.sort_by_key(|((key, _), _)| key.ends_with('*'));
        for ((key, node), distribution) in entries {
            self.add_varied(key, &distribution, &numbers).map_err(|cause| node.error(cause))?;
        }
        let plan = format!("{:?}", (&self.set, self.seed, &self.grid, &self.varied));
        let texts = variants.iter().map(|it| &it.text).chain([&plan]);
        self.fingerprint = texts.fold(self.fingerprint, |hash, text| hash.named(text));
        Ok(most_robots)
    }

    /// The scenario with the first of each key's values, and with each other value that may name
    /// a file. Those that cannot be read are left to fail as runs, unless all do.
    fn variants(&self, axes: Vec<(String, Vec<String>)>) -> Result<Vec<Resolved>> {
        let first: Settings =
            axes.iter().map(|(key, values)| (key.clone(), values[0].clone())).collect();
        let mut all = vec![self.resolve(&first)];
        for (index, (_, values)) in axes.iter().enumerate() {
            for value in values[1..].iter().filter(|value| value.parse::<f64>().is_err()) {
                let mut inputs = first.clone();
                inputs[index].1.clone_from(value);
                all.push(self.resolve(&inputs));
            }
        }
        if all.iter().any(Result::is_ok) {
            all.retain(Result::is_ok);
        }
        all.into_iter().collect()
    }

    fn add_varied(
        &mut self,
        pattern: &str,
        distribution: &Distribution,
        numbers: &[(&String, &Number)],
    ) -> std::result::Result<(), String> {
        let is_taken = |sweep: &Sweep, key: &str| sweep.input_keys().any(|known| known == key);
        let varied = |key: &str, is_optional| Varied {
            key: key.into(),
            distribution: distribution.clone(),
            is_optional,
        };
        let suits = |(_, number): &&(&String, &Number)| distribution.lacks(Some(number)).is_none();
        if let Some(prefix) = pattern.strip_suffix('*') {
            if distribution.lacks(None).is_none() {
                return Err(
                    "a key with `*` needs a distribution about its own value, such as `sd`".into(),
                );
            }
            let before = self.varied.len();
            for (key, _) in numbers.iter().filter(suits).filter(|(key, _)| key.starts_with(prefix))
            {
                if !is_taken(self, key) {
                    self.varied.push(varied(key, true));
                }
            }
            let none =
                format!("no further number in `{pattern}` has what this needs, such as an `sd`");
            return if self.varied.len() > before { Ok(()) } else { Err(none) };
        }
        if is_taken(self, pattern) {
            return Err(format!("`{pattern}` is in both `grid` and `vary`"));
        }
        let own = || numbers.iter().filter(|(key, _)| *key == pattern);
        let best = own().find(suits).or(own().next()).map(|(_, number)| *number);
        if let Some(missing) = distribution.lacks(best) {
            return Err(format!(
                "the scenario's files give no {missing} for `{pattern}`: give it here"
            ));
        }
        self.varied.push(varied(pattern, false));
        Ok(())
    }

    /// Loads a run for each combination of the values that may pick files. Gives also the first run
    /// that loads, with its loader; if none does, the mistake that spoils them all is told at once.
    fn survey(&self) -> Result<(Survey, Loaded, Loader)> {
        let (mut survey, mut loader) = (Survey::default(), self.loader.clone());
        let (mut first, mut refusal) = (None, None);
        for picked in combinations(&picking_keys(self)) {
            for run in probes(self.points()) {
                let load = || self.load(run, &mut picked.clone(), &mut loader);
                let (loaded, reads) = reads_of(load);
                reads.into_iter().for_each(|read| survey.add(read));
                match loaded {
                    Ok(loaded) => {
                        first.get_or_insert_with(|| (loaded, loader.clone()));
                        break;
                    }
                    Err(error) => drop(refusal.get_or_insert(error)),
                }
            }
        }
        let (loaded, loader) = first.ok_or_else(|| refusal.expect("a run was tried"))?;
        Ok((survey, loaded, loader))
    }

    fn take_survey(&mut self, most_robots: usize) -> Result<()> {
        let loaded;
        (self.survey, loaded, self.loader) = self.survey()?;
        self.files = self.survey.digests(self.path.parent().unwrap_or(Path::new("")));
        let unread = |cause| Error::new(&self.path, format!("cannot read this program: {cause}"));
        self.files.extend(code_digests(&self.registry).map_err(unread)?);
        let add = |hash: Stream, (name, digest): (&String, &u64)| hash.named(name).indexed(*digest);
        self.fingerprint = self.files.iter().fold(self.fingerprint, add);
        self.figures = figures::names(loaded.model.robots.len().max(most_robots));
        self.requirements = figures::thresholds(&loaded.model);
        self.warnings.extend(loaded.warnings);
        Ok(())
    }

    fn read_requirements(&mut self, file: &SweepFile) -> Result<()> {
        for node in &file.require {
            let threshold: Threshold =
                node.read::<String>()?.parse().map_err(|it| node.error(it))?;
            threshold
                .position_in(self.figures.iter().map(String::as_str))
                .map_err(|it| node.error(it))?;
            self.requirements.push(threshold);
        }
        self.most_unpassed = match file.allowed_failure_rate {
            Some(rate) => (rate * self.runs() as f64 + 1e-6) as u64,
            None if self.requirements.is_empty() => self.runs(),
            // The search for a limit is meant to go beyond it.
            None if file.limit.is_some() => self.runs() - 1,
            None => 0,
        };
        let Some(node) = &file.limit else { return Ok(()) };
        let key: String = node.read()?;
        let is_numeric =
            |values: &[String]| values.iter().all(|value| value.parse::<f64>().is_ok());
        self.limit = self.grid.iter().position(|(it, values)| *it == key && is_numeric(values));
        self.limit
            .map(drop)
            .ok_or(node.error("`limit` must be a key of `grid` whose values are numbers"))
    }
}

/// A built-in name, or a path from the sweep file's folder.
fn scenario(node: &Node, sweep: &Path) -> Result<String> {
    let name: String = node.read()?;
    let beside = sweep.parent().unwrap_or(Path::new("")).join(&name);
    let is_path = name.contains(['.', '/']) || beside.is_file();
    let source = if is_path { beside.to_string_lossy().into_owned() } else { name };
    headland_load::kind(&source).map_err(|cause| node.error(cause))?;
    Ok(source)
}

/// The numbers of the runs to try. They do not depend on `samples`, which may change.
fn probes(points: u64) -> impl Iterator<Item = u64> {
    (0..PROBES).map(move |index| match points <= PROBES || index == 0 {
        true => index,
        false => index * points + Stream::new(0).at(index).bits() % points,
    })
}

/// The keys of the grid and the choices that have more than numbers in them, or go to xacro.
fn picking_keys(sweep: &Sweep) -> Vec<(&String, &Vec<String>)> {
    let choices = sweep.varied.iter().filter_map(|it| match &it.distribution {
        Distribution::Choice(values) => Some((&it.key, values)),
        _ => None,
    });
    let has_name = |yaml: &String| {
        let parts = yaml.split([',', '[', ']', '{', '}']);
        let mut scalars = parts.filter_map(|part| part.rsplit(':').next()).map(str::trim);
        yaml.contains("xacro_args")
            || scalars.any(|it| !it.is_empty() && it.parse::<f64>().is_err())
    };
    let all = sweep.grid.iter().map(|(key, values)| (key, values)).chain(choices);
    all.filter(|(key, values)| key.contains("xacro_args") || values.iter().any(has_name)).collect()
}

fn combinations(keys: &[(&String, &Vec<String>)]) -> Vec<Settings> {
    let count = keys.iter().fold(1, |count: usize, it| count.saturating_mul(it.1.len()));
    let mut all: Vec<Settings> =
        vec![keys.iter().map(|it| (it.0.clone(), it.1[0].clone())).collect()];
    for (index, (_, values)) in keys.iter().enumerate() {
        let known = if count <= MOST_COMBINATIONS { all.len() } else { 1 };
        for (at, value) in (0..known).flat_map(|at| values[1..].iter().map(move |it| (at, it))) {
            let mut next = all[at].clone();
            next[index].1.clone_from(value);
            all.push(next);
        }
    }
    all
}
