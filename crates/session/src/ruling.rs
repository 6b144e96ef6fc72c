//! Whether a run has passed, for people and for CI.

use std::path::{Path, PathBuf};

use headland_bag::Draft;
use headland_model::figures::Verdict;
use quick_xml::escape::escape;
use serde::{Deserialize, Serialize};

use crate::error::{BadInput, Result};

/// How a run did against its scenario's requirements.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ruling {
    /// For each requirement, one for each robot that it binds.
    pub verdicts: Vec<Verdict>,
    /// Why the run did not reach its end, if it did not. It has then passed nothing.
    pub cut_short: Option<String>,
    /// How to have the same run again.
    pub replay: String,
}

impl Ruling {
    /// The words for a run that does not pass.
    pub fn failure(&self) -> Option<String> {
        let missed = self.verdicts.iter().filter(|it| !it.passed).map(ToString::to_string);
        let causes: Vec<String> = self.cut_short.iter().cloned().chain(missed).collect();
        (!causes.is_empty()).then(|| format!("{}\n{}", causes.join("\n"), self.replay))
    }

    /// One for the run's end, and one for each verdict.
    pub fn cases(&self) -> Vec<Case> {
        let told = |cause: &dyn ToString| format!("{}\n{}", cause.to_string(), self.replay);
        let case = |it: &Verdict| Case {
            group: it.robot.clone(),
            name: it.requirement.clone(),
            failure: if it.passed {
                self.cut_short.as_ref().map(|it| told(it))
            } else {
                Some(told(it))
            },
        };
        let failure = self.cut_short.as_ref().map(|it| told(it));
        let end = Case { group: "run".into(), name: "reaches its end".into(), failure };
        [end].into_iter().chain(self.verdicts.iter().map(case)).collect()
    }
}

/// One line of a CI job's results.
#[derive(Clone, Debug)]
pub struct Case {
    /// What was judged, such as a robot.
    pub group: String,
    /// What it was judged by.
    pub name: String,
    /// Its first line is the gist. `None` for one that passed.
    pub failure: Option<String>,
}

/// A JUnit XML file that is yet to be written.
#[derive(Clone, Debug)]
pub struct Junit(PathBuf);

impl Junit {
    /// Refuses a path before any work is done for it. Only earlier results are replaced.
    pub fn new(path: &Path) -> Result<Junit, BadInput> {
        let is_results = |bytes: Vec<u8>| {
            bytes.is_empty() || String::from_utf8_lossy(&bytes).contains("<testsuite")
        };
        if path.exists() && !(path.is_file() && std::fs::read(path).is_ok_and(is_results)) {
            return Err(BadInput::new(format!(
                "{} already exists, and holds no JUnit results",
                path.display()
            )));
        }
        Draft::create(path).map_err(BadInput::new)?;
        Ok(Junit(path.into()))
    }

    /// `suite` names the scenario, the bags or the sweep.
    pub fn write(&self, suite: &str, cases: &[Case]) -> Result<()> {
        // XML has no place for control characters, even as references.
        let text = |it: &str| {
            escape(it.replace(|it: char| it.is_control() && it != '\n', " ")).into_owned()
        };
        let (suite, failures) =
            (text(suite), cases.iter().filter(|it| it.failure.is_some()).count());
        let counts = format!(r#"tests="{}" failures="{failures}" errors="0""#, cases.len());
        let case = |Case { group, name, failure }: &Case| {
            let failure = failure.as_deref().map(|it| {
                format!(
                    r#"<failure message="{}">{}</failure>"#,
                    text(it.lines().next().unwrap_or(it)),
                    text(it)
                )
            });
            let (group, name, failure) = (text(group), text(name), failure.unwrap_or_default());
            format!(
                "    <testcase classname=\"{suite}.{group}\" name=\"{name}\">{failure}</testcase>\n"
            )
        };
        let cases: String = cases.iter().map(case).collect();
        let xml = format!(
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {counts}>\n  <testsuite name=\"{suite}\" {counts}>\n{cases}  </testsuite>\n</testsuites>\n"
        );
        Ok(Draft::replace(&self.0, xml.as_bytes())?)
    }
}
