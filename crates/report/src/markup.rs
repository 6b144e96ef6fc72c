//! HTML in which whatever is not a literal of this program is escaped.

use std::fmt;

/// Markup that is safe to put in a page. Made by [`html!`].
#[derive(Clone, Default)]
pub struct Html(pub String);

/// Like `format!` with `{}` only, where each argument is [`Html`] or else is escaped as text.
#[macro_export]
macro_rules! html {
    ($template:literal $(, $argument:expr)* $(,)?) => {
        $crate::markup::Html(format!(concat!($template) $(, $crate::markup::Escape::escaped(&$argument))*))
    };
}

pub trait Escape {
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
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `wrap` of this, unless this is empty.
    pub fn wrapped(self, wrap: impl FnOnce(Html) -> Html) -> Html {
        if self.is_empty() { self } else { wrap(self) }
    }

    /// Data for the page's script, which no text within it can end.
    pub fn json(value: &serde_json::Value) -> Html {
        let json = Html(value.to_string().replace('<', "\\u003c"));
        html!(r#"<script type="application/json">{}</script>"#, json)
    }
}

/// A whole page in the reports' style, which can load nothing. `kind` follows the title in the
/// browser's tab, `style` is further CSS, and `links` go in the bar at the top.
pub fn document(title: &str, kind: &str, style: &'static str, links: Html, main: Html) -> String {
    let page = html!(
        r#"<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{} · Headland {}</title>
<style>{}</style>
</head>
<body>
<nav><b>Headland</b>{}</nav>
<main>
{}
</main>
</body>
</html>
"#,
        title,
        kind,
        Html([include_str!("page/page.css"), style].concat()),
        links,
        main,
    );
    page.0
}

pub struct Section {
    pub id: &'static str,
    pub title: &'static str,
    pub note: String,
    /// Empty where there is nothing to show.
    pub body: Html,
}

impl Section {
    pub fn new(id: &'static str, title: &'static str, note: &str, body: Html) -> Section {
        Section { id, title, note: note.into(), body }
    }

    /// The links for the bar at the top, and the sections that are not empty.
    pub fn laid_out(sections: &[Section]) -> (Html, Html) {
        let filled = || sections.iter().filter(|section| !section.body.is_empty());
        let link = |it: &Section| html!(r##"<a href="#{}">{}</a>"##, it.id, it.title);
        let whole = |Section { id, title, note, body }: &Section| {
            html!(
                r#"<section id="{}"><h2>{}</h2><p class="note">{}</p>{}</section>"#,
                id,
                title,
                note,
                *body
            )
        };
        (filled().map(link).collect(), filled().map(whole).collect())
    }
}

pub fn warnings<'a>(warnings: impl IntoIterator<Item = &'a String>) -> Html {
    let items: Html = warnings.into_iter().map(|it| html!("<li>{}</li>", it)).collect();
    items.wrapped(|items| html!(r#"<ul class="warnings">{}</ul>"#, items))
}

/// Nothing, if there are no rows.
pub fn table(class: &str, headings: &[impl Escape], rows: Html) -> Html {
    let headings: Html = headings.iter().map(|it| html!("<th>{}</th>", *it)).collect();
    rows.wrapped(|rows| {
        html!(
            r#"<div class="card scroll"><table class="{}"><thead><tr>{}</tr></thead><tbody>{}</tbody></table></div>"#,
            class, headings, rows,
        )
    })
}

/// For an axis: the least of 1, 2 or 5 times a power of ten that is no less.
pub fn round_step(least: f64) -> f64 {
    let power = 10f64.powf(least.log10().floor());
    power * [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= least).unwrap_or(10.0)
}

impl FromIterator<Html> for Html {
    fn from_iter<I: IntoIterator<Item = Html>>(parts: I) -> Html {
        Html(parts.into_iter().map(|part| part.0).collect())
    }
}
