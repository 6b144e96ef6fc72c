//! Finding the files that other files name. Nothing is downloaded.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::{env, fs};

use crate::error::quoted;
use crate::{text, xml};

/// How far below a package path packages and models are looked for.
const MAX_SEARCH_DEPTH: usize = 6;
const MAX_SEARCH_FOLDERS: usize = 50_000;
const FOLDER_VARIABLES: [&str; 7] = [
    "ROS_PACKAGE_PATH",
    "GZ_SIM_RESOURCE_PATH",
    "IGN_GAZEBO_RESOURCE_PATH",
    "GAZEBO_MODEL_PATH",
    "GAZEBO_RESOURCE_PATH",
    "SDF_PATH",
    "GZ_FILE_PATH",
];

/// Turns `package://`, `model://`, `file://` and relative names into paths.
///
/// A package or model is looked for under the package paths, then in the folders around the file
/// that names it, then where a sourced ROS or Gazebo keeps it.
#[derive(Debug, Default)]
pub struct Resolver {
    package_paths: Vec<PathBuf>,
    installed_paths: Vec<PathBuf>,
    arguments: BTreeMap<String, String>,
    index: OnceLock<BTreeMap<String, PathBuf>>,
}

impl Resolver {
    /// Ignores the environment.
    pub fn new(package_paths: Vec<PathBuf>) -> Resolver {
        Resolver { package_paths, ..Resolver::default() }
    }

    /// Also looks where the variables of ROS and Gazebo point, and in `~/.gazebo/models`.
    pub fn with_environment(package_paths: Vec<PathBuf>) -> Resolver {
        let listed = |name| -> Vec<PathBuf> {
            env::split_paths(&env::var_os(name).unwrap_or_default()).collect()
        };
        let shares = listed("AMENT_PREFIX_PATH").into_iter().map(|prefix| prefix.join("share"));
        let installed_paths = shares
            .chain(FOLDER_VARIABLES.into_iter().flat_map(listed))
            .chain(env::home_dir().map(|home| home.join(".gazebo/models")))
            .filter(|folder| folder.is_dir())
            .collect();
        Resolver { package_paths, installed_paths, ..Resolver::default() }
    }

    /// Sets the values of xacro's `$(arg NAME)`.
    pub fn with_arguments(self, arguments: BTreeMap<String, String>) -> Resolver {
        Resolver { arguments, ..self }
    }

    pub(crate) fn arguments(&self) -> &BTreeMap<String, String> {
        &self.arguments
    }

    /// The file or folder that `uri` means in the file `from`, or why there is none.
    pub fn resolve(&self, uri: &str, from: &Path) -> Result<PathBuf, String> {
        let uri = uri.trim().replace('\\', "/").replacen("file://package://", "package://", 1);
        let found = match uri.split_once("://") {
            Some(("package" | "model", rest)) => {
                let rest = rest.trim_start_matches('/');
                let (name, inner) = rest.split_once('/').unwrap_or((rest, ""));
                self.in_package(name, inner, from)?
            }
            Some(("http" | "https", address)) => self.remote(&uri, address, from)?,
            Some(("file", path)) => self.local(path, from),
            Some((scheme, _)) => return Err(format!("{}: `{scheme}://` is unknown", quoted(&uri))),
            None => self.local(&uri, from),
        };
        found.ok_or_else(|| format!("the file `{uri}` was not found"))
    }

    /// Whether `uri` points into a model that is not on this machine at all.
    pub(crate) fn lacks_model(&self, uri: &str, from: &Path) -> bool {
        match uri.trim().split_once("://") {
            Some(("model", rest)) => {
                self.package(rest.split('/').next().unwrap_or(rest), from).is_err()
            }
            Some(("http" | "https", _)) => self.resolve(uri, from).is_err(),
            _ => false,
        }
    }

    /// The folder of a ROS package or a Gazebo model.
    pub(crate) fn package(&self, name: &str, from: &Path) -> Result<PathBuf, String> {
        self.candidates(name, from).next().ok_or_else(|| {
            format!("`{name}` was not found: add the folder that holds it to `package_paths`")
        })
    }

    /// A model and a package often share a name, so each folder of that name is tried.
    fn in_package(&self, name: &str, inner: &str, from: &Path) -> Result<Option<PathBuf>, String> {
        self.package(name, from)?;
        Ok(self.candidates(name, from).find_map(|folder| existing(&folder, inner)))
    }

    fn candidates<'a>(&'a self, name: &'a str, from: &Path) -> impl Iterator<Item = PathBuf> + 'a {
        let given = self.package_paths.iter().filter_map(|folder| existing(folder, name));
        let indexed = std::iter::once_with(move || {
            self.index.get_or_init(|| index(&self.package_paths)).get(name).cloned()
        });
        let around = folders_around(from).into_iter().flat_map(move |folder| {
            let (beside, among_models) = (folder.join(name), folder.join("models").join(name));
            let is_it = folder.ends_with(name) || package_name(&folder).as_deref() == Some(name);
            is_it.then_some(folder).into_iter().chain([beside, among_models])
        });
        let installed = self.installed_paths.iter().map(move |folder| folder.join(name));
        let all = given.chain(indexed.flatten()).chain(around).chain(installed);
        all.filter(move |folder| !name.is_empty() && folder.is_dir())
    }

    /// A Fuel address, `…/OWNER/models/NAME[/VERSION[/files/PATH]]`, means a local model `NAME`.
    fn remote(&self, uri: &str, address: &str, from: &Path) -> Result<Option<PathBuf>, String> {
        let Some((_, model)) = address.split_once("/models/") else {
            return Err(format!("`{uri}` is remote, and nothing is downloaded"));
        };
        let name = percent_decoded(model.split('/').next().unwrap_or(model));
        let inner = model.split_once("/files/").map_or("", |(_, inner)| inner);
        self.in_package(&name, inner, from).map_err(|_| {
            format!(
                "the model `{name}` is remote, and nothing is downloaded: get it from {uri} and \
                 put it in a folder `{name}` beside this file or under one of `package_paths`"
            )
        })
    }

    fn local(&self, name: &str, from: &Path) -> Option<PathBuf> {
        let near = folders_around(from).into_iter().take(3);
        let far = self.package_paths.iter().chain(&self.installed_paths).cloned();
        near.chain(far).filter(|_| !name.is_empty()).find_map(|folder| existing(&folder, name))
    }
}

/// The file's own folder, then each folder above it.
fn folders_around(file: &Path) -> Vec<PathBuf> {
    let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
    let above = fs::canonicalize(folder).unwrap_or_default();
    let above = above.ancestors().skip(1).take(MAX_SEARCH_DEPTH);
    std::iter::once(folder).chain(above).map(Path::to_owned).collect()
}

/// `folder/name`, forgiving percent escapes and the letter case of files made on Windows.
pub(crate) fn existing(folder: &Path, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if exact.exists() {
        return Some(exact);
    }
    Path::new(&percent_decoded(name)).components().try_fold(folder.to_owned(), |path, part| {
        let next = path.join(part);
        match part {
            Component::Normal(name) if !next.exists() => {
                let mut entries = entries(&path).into_iter();
                entries
                    .find(|entry| entry.file_name().is_some_and(|n| n.eq_ignore_ascii_case(name)))
            }
            _ => Some(next),
        }
    })
}

pub(crate) fn percent_decoded(text: &str) -> String {
    let mut pieces = text.split('%');
    let mut bytes = pieces.next().unwrap_or_default().as_bytes().to_vec();
    for piece in pieces {
        match piece.get(..2).and_then(|hex| u8::from_str_radix(hex, 16).ok()) {
            Some(byte) => bytes.extend([&[byte], &piece.as_bytes()[2..]].concat()),
            None => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// Sorted, so that the result does not depend on the file system.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

fn package_name(folder: &Path) -> Option<String> {
    let path = folder.join("package.xml");
    let manifest = xml::parse(&text::read(&path).ok()?, &path).ok()?;
    manifest.text_at("name").map(str::to_owned)
}

/// Every package and model below the roots, by name. The shallowest wins.
fn index(roots: &[PathBuf]) -> BTreeMap<String, PathBuf> {
    let mut found = BTreeMap::new();
    let mut queue: VecDeque<_> = roots.iter().map(|root| (root.clone(), 0)).collect();
    for _ in 0..MAX_SEARCH_FOLDERS {
        let Some((folder, depth)) = queue.pop_front() else { break };
        let own_name = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if depth > 0 && (own_name.starts_with('.') || folder.join("COLCON_IGNORE").exists()) {
            continue;
        }
        if depth < MAX_SEARCH_DEPTH {
            let below = entries(&folder).into_iter().filter(|entry| entry.is_dir());
            queue.extend(below.map(|entry| (entry, depth + 1)));
        }
        let is_model = ["model.config", "model.sdf"].iter().any(|file| folder.join(file).exists());
        if let Some(name) = package_name(&folder).or(is_model.then_some(own_name)) {
            found.entry(name).or_insert(folder);
        }
    }
    found
}
