//! Shows an error in MIR with its file, line and column, and the text underlined.

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use difftest_mir::ParseError;

/// As plain text, for reports. `source` is the text that was parsed.
pub fn render(name: &str, source: &str, error: &ParseError) -> String {
    render_with(&Renderer::plain(), name, source, error)
}

/// For MIR that llc made of a program. That is in no file, so the place is the function's own.
pub(crate) fn render_lowered(file: &str, function: &str, mir: &str, error: &ParseError) -> String {
    let names = [format!("@{function}("), format!("@\"{function}\"(")];
    let defines =
        |line: &str| line.starts_with("define ") && names.iter().any(|it| line.contains(it));
    let program = std::fs::read_to_string(file).unwrap_or_default();
    let line = program.lines().position(defines).map_or(String::new(), |at| format!(":{}", at + 1));
    let start = mir[..error.span.start].rfind('\n').map_or(0, |at| at + 1);
    let text = mir[start..].lines().next().unwrap_or("").trim();
    let message = &error.message;
    format!(
        "error: {message}\n --> {file}{line}\n  in the MIR that llc makes of {function}:\n  {text}"
    )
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
