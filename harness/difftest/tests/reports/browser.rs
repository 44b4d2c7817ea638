//! The pages in a real Chromium, from `file://`.

use std::os::unix::fs::MetadataExt;

use super::views::odd_row;
use super::*;

/// What the scripts below may use. An uncaught error in the page becomes the answer.
const HELPERS: &str = r#"
    const $ = (selector) => document.querySelector(selector);
    const seen = (selector) =>
        [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility()).map((it) => it.textContent);
    const set = (name, value) => {
        $(`[name=${name}]`).value = value;
        $(`[name=${name}]`).dispatchEvent(new Event("input", { bubbles: true }));
    };
    const answer = (value) => {
        document.body.dataset.answer ??= [...new TextEncoder().encode(JSON.stringify(value))].join(" ");
    };
    addEventListener("error", (event) => answer(event.message));
"#;

/// Opens `page`, which may end in a `#` and filters, runs `script` there, and returns its value.
pub(super) fn browse(sandbox: &Sandbox, page: &str, script: &str) -> Value {
    let (page, filters) = page.split_once('#').unwrap_or((page, ""));
    let driver =
        format!("{HELPERS} addEventListener('load', () => answer((() => {{ {script} }})()));");
    let copy =
        sandbox.write("driven.html", format!("{}<script>{driver}</script>", sandbox.read(page)));
    let chromium = which::which("chromium").expect("the tests need chromium on PATH");
    let mut command = std::process::Command::new(chromium);
    command.args(["--headless", "--disable-gpu", "--no-first-run", "--dump-dom"]);
    command.args([
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
    ]);
    command.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    // Chromium refuses to start its sandbox as root.
    if copy.metadata().unwrap().uid() == 0 {
        command.arg("--no-sandbox");
    }
    let dom = Ran::of(command.arg(format!("file://{}#{filters}", copy.display()))).exits(0).stdout;
    let answer = dom.split_once("<body data-answer=\"").expect("the script gave no answer").1;
    let bytes = answer[..answer.find('"').unwrap()].split(' ').map(|byte| byte.parse().unwrap());
    serde_json::from_slice(&bytes.collect::<Vec<u8>>()).unwrap()
}

#[test]
fn the_index_puts_findings_first_and_filters() {
    let sandbox = Sandbox::new();
    let mut rows: Vec<_> = (0..2500).map(|n| matching(&format!("fine{n}"))).collect();
    rows.extend([row("unsure", "differs", json!({})), invalid("Wrong", "bad")]);
    sandbox.render(&rows);
    let script = r##"
        const names = () => seen("#rows .name");
        const found = { linked: names() };
        $("#clear").click();
        found.first = names().slice(0, 3);
        found.built = names().length;
        $("#more").click();
        found.more = names().length;
        set("q", "FINE2499 a.mir");
        found.searched = names();
        set("q", "");
        set("blame", "llc");
        found.filtered = [names(), location.hash, $("#shown").textContent];
        found.link = $("#rows a").getAttribute("href");
        return found;"##;
    let expected = json!({
        "linked": ["unsure"], "first": ["Wrong", "unsure", "fine0"], "built": 200, "more": 400,
        "searched": ["fine2499"], "filtered": [["Wrong"], "#blame=llc", "1 of 2,502"],
        "link": sandbox.page("Wrong").strip_prefix("out/"),
    });
    assert_eq!(browse(&sandbox, "out/index.html#verdict=differs", script), expected);
}

#[test]
fn a_page_marks_operands_collapses_and_switches() {
    let sandbox = Sandbox::new();
    let body = |middle: &str| {
        let padding: String = (0..20).map(|n| format!("S_NOP {n}; ")).collect();
        text(&format!("{padding}{middle}; S_ENDPGM 0, implicit %1"))
    };
    let mut row = invalid("f", "Not this one");
    row["texts"] = json!({
        "input": body("%0 = S_MOV_B32 7; %1 = S_NOT_B32 %0"),
        "llc": body("%1 = S_MOV_B32 -8"),
        "rust": body("%1 = S_MOV_B32 -9"),
    });
    sandbox.render(&[row]);
    let script = r##"
        const has = (text) => seen(".compare td").some((cell) => cell.includes(text));
        const background = () => getComputedStyle(document.body).backgroundColor;
        const found = { headings: seen(".compare th"), marks: seen("td mark"), notes: seen(".note") };
        found.notedCell = $(".raw .note").parentElement.textContent.trim().split("llc")[0];
        found.collapsed = has("S_NOP 0");
        $(".raw .collapsed + .collapsed label").click();
        found.opened = has("S_NOP 0");
        $("#expand").click();
        found.raw = has("alignment");
        $("#normalized").click();
        found.normalized = has("alignment");
        found.themes = [background(), ($("#theme").click(), background())].sort();
        $(".copy").click();
        found.copied = getSelection().toString().trim();
        return found;"##;
    let expected = json!({
        "headings": ["Input", "llc 22.1.8", "Rust"], "marks": ["-8", "-9"],
        "notes": ["llc's verifier: Not this one"], "notedCell": "%1 = S_MOV_B32 -8",
        "collapsed": false, "opened": true, "raw": true, "normalized": false,
        "themes": ["rgb(16, 20, 25)", "rgb(255, 255, 255)"],
        "copied": "difftest a.mir --llc llc --filter '^f$'",
    });
    assert_eq!(browse(&sandbox, &sandbox.page("f"), script), expected);
}

#[test]
fn an_odd_name_is_text_in_html_and_xml() {
    let sandbox = Sandbox::new();
    sandbox.render(&[odd_row()]);
    let junit = json!(sandbox.read("out/junit.xml")).to_string().replace('<', "\\u003c");
    let script = format!(
        r##"const xml = new DOMParser().parseFromString({junit}, "text/xml");
        return [$("#rows .name").textContent, xml.querySelector("testcase").getAttribute("name"),
            document.images.length + xml.querySelectorAll("parsererror").length];"##
    );
    let shown = r#"../</script><img src=x>]]>&`|[a](b)'"$(id)\u{1b}[2J\u{202e}\n#"#;
    assert_eq!(browse(&sandbox, "out/index.html", &script), json!([shown, shown, 0]));
}
