//! HTML in which whatever is not a literal of this program is escaped.

use std::fmt;

/// Markup that is safe to put in a page. Made by [`html!`].
#[derive(Clone, Default)]
pub(super) struct Html(pub(super) String);

/// Like `format!` with `{}` only, where each argument is [`Html`] or else is escaped as text.
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::page::markup::Html(format!(concat!($template) $(, $crate::page::markup::Escape::escaped(&$argument))*))
    };
}

pub(super) trait Escape {
    fn escaped(&self) -> String;
}

impl Escape for Html {
    fn escaped(&self) -> String {
        self.0.clone()
    }
}

impl<T: fmt::Display> Escape for T {
    fn escaped(&self) -> String {
        let entities =
            [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;"), ('\'', "&#39;")];
        entities
            .into_iter()
            .fold(self.to_string(), |text, (sign, entity)| text.replace(sign, entity))
    }
}

impl Html {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `wrap` of this, unless this is empty.
    pub(super) fn wrapped(self, wrap: impl FnOnce(Html) -> Html) -> Html {
        if self.is_empty() { self } else { wrap(self) }
    }

    /// Data for the page's script, which no text within it can end.
    pub(super) fn json(value: &serde_json::Value) -> Html {
        let json = Html(value.to_string().replace('<', "\\u003c"));
        html!(r#"<script type="application/json">{}</script>"#, json)
    }
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Html {
        Html(parts.into_iter().map(|part| part.0).collect())
    }
}
