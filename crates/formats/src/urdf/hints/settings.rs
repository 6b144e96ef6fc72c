//! The settings of a plugin or a controller, whichever way their names are spelt.

use crate::text;
use crate::xacro::value::Value;
use crate::xml::Element;

/// Letters and digits in lower case, so that `wheelDiameter` and `wheel_diameter` are the same.
pub(super) fn plain(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

/// Each value under the plain form of the whole path to it.
#[derive(Default)]
pub(super) struct Settings(pub Vec<(String, String)>);

impl Settings {
    pub(super) fn of_element(element: &Element) -> Settings {
        let mut settings = Settings::default();
        settings.add_element(element, "");
        settings
    }

    fn add_element(&mut self, element: &Element, path: &str) {
        for child in element.elements() {
            let path = format!("{path}{}", plain(&child.name));
            self.add_element(child, &path);
            self.0.push((path, child.text().to_owned()));
        }
    }

    pub(super) fn add_yaml(&mut self, value: &Value, path: &str) {
        match value {
            Value::Dict(entries) => entries.iter().for_each(|(key, value)| {
                self.add_yaml(value, &format!("{path}{}", plain(&key.to_string())));
            }),
            Value::List(items) => items.borrow().iter().for_each(|item| self.add_yaml(item, path)),
            _ => self.0.push((path.to_owned(), value.to_string())),
        }
    }

    /// The value of the first of these keys that has one.
    pub(super) fn text(&self, keys: &[&str]) -> Option<&str> {
        let find =
            |wanted: &&str| self.0.iter().find(|(key, value)| key == wanted && !value.is_empty());
        keys.iter().find_map(find).map(|(_, value)| value.as_str())
    }

    /// Zero stands for "no limit" or "not set" in Gazebo's plugins.
    pub(super) fn positive(&self, keys: &[&str]) -> Option<f64> {
        text::number(self.text(keys)?).ok().filter(|&number| number > 0.0)
    }

    pub(super) fn frame(&self, keys: &[&str]) -> Option<String> {
        Some(self.text(keys)?.trim_start_matches('/').to_owned())
    }

    /// A topic after the plugin's remappings and namespace.
    pub(super) fn topic(&self, name: &str) -> String {
        let rules = self.0.iter().filter(|(key, _)| key == "rosremapping" || key == "rosargument");
        let bare = |topic: &'_ str| topic.trim().trim_start_matches(['~', '/']).to_owned();
        let mut rules = rules.filter_map(|(_, rule)| rule.split_once(":="));
        let name =
            rules.find(|(from, _)| bare(from) == bare(name)).map_or(name, |(_, to)| to.trim());
        let namespace =
            self.text(&["rosnamespace", "robotnamespace"]).unwrap_or_default().trim_matches('/');
        match name.starts_with('/') || namespace.is_empty() {
            true => name.to_owned(),
            false => format!("{namespace}/{name}"),
        }
    }
}
