//! Shows an error in MIR with its file, line and column, and the text underlined.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use difftest_mir::ParseError;

/// As plain text, for reports. `source` is the text that was parsed.
pub fn render(name: &str, source: &str, error: &ParseError) -> String {
    render_with(&Renderer::plain(), name, source, error)
}

/// To standard error, in colour on a terminal.
pub fn print(name: &str, source: &str, error: &ParseError) {
    anstream::eprintln!("{}\n", render_with(&Renderer::styled(), name, source, error));
}

fn render_with(renderer: &Renderer, name: &str, source: &str, error: &ParseError) -> String {
    let start = source[..error.span.start].rfind('\n').map_or(0, |at| at + 1);
    let line = source[start..].split('\n').next().unwrap_or("");
    let span = error.span.start - start..error.span.end - start;
    let snippet = Snippet::source(line).line_start(error.line).path(name);
    let underlined = snippet.annotation(AnnotationKind::Primary.span(span));
    renderer.render(&[Level::ERROR.primary_title(&error.message).element(underlined)])
}
