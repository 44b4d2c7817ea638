//! A function's page in a browser.

use super::browser::Browser;
use super::*;
use crate::support::{RUN_LINE, eventually, function, skip};

const CARD: &str = "$('.card').innerText";
const WHERE: &str = "[...seen('h1 .name'), ...seen('#place')]";

/// Renders `f`, in which llc is wrong after 60 lines that do not change, and opens its page.
fn open_long_function(sandbox: &Sandbox) -> Browser<'_> {
    let body = |middle: &str| {
        let padding: String = (0..60).map(|n| format!("S_NOP {n}; ")).collect();
        text(&format!("{padding}{middle}; S_ENDPGM 0, implicit %1"))
    };
    let texts = json!({
        "input": body("%0 = S_MOV_B32 7; %1 = S_NOT_B32 %0"),
        "llc": body("%1 = S_MOV_B32 -8"),
        "rust": body("%1 = S_MOV_B32 -9"),
    });
    sandbox.render(&[with(invalid("f", "Not `this` one"), json!({ "texts": texts }))]);
    Browser::at(sandbox, &sandbox.page("f"))
}

#[test]
fn keys_walk_through_a_cause_and_back_to_the_filtered_index() {
    let sandbox = Sandbox::new();
    let sized = |n: u32| {
        let counts = json!({ "counts": { "input": 30 - n, "llc": 2, "folded": 2 } });
        with(invalid(&format!("f{n}"), "bad"), counts)
    };
    let mut rows: Vec<_> = (0..17).map(sized).collect();
    rows.extend([invalid("g", "another"), matching("fine")]);
    sandbox.render(&rows);
    let mut browser = Browser::at(&sandbox, "out/index.html#verdict=invalid&q=gfx900");
    browser.click("#rows .name", "f14").shows(WHERE, ["f14", "3 of 17"]);
    browser.press("j").shows(WHERE, ["f13", "4 of 17"]);
    browser.click(".step", "Previous").shows(WHERE, ["f14", "3 of 17"]);
    browser.press("n").shows(WHERE, ["g", "1 of 1"]);
    browser.shows("seen('.step[href]')", ["Previous cause p"]);
    browser.press("p").shows(WHERE, ["f16", "1 of 17"]);
    browser.reopen().press("u").shows("$('#shown').textContent", "18 of 19");
    browser.shows("[$('[name=q]').value, document.activeElement.textContent]", ["gfx900", "f16"]);
    browser.open(&sandbox.page("f3")).press("c").shows("$('#shown').textContent", "17 of 19");
}

#[test]
fn a_page_marks_operands_collapses_and_switches() {
    let sandbox = Sandbox::new();
    let has = |text: &str| format!("find('.compare td', '{text}') !== undefined");
    let background = "getComputedStyle(document.body).backgroundColor";
    let mut browser = open_long_function(&sandbox);
    browser
        .shows("seen('td mark')", ["-8", "-9"])
        .shows("seen('.note')", ["llc's verifier: Not this one"])
        .shows("$('.raw .note').parentElement.textContent.includes('S_MOV_B32 -8')", true)
        .shows("seen('.card code, .note code')", ["this", "this"])
        .shows(&has("S_NOP 0"), false)
        .click(".fold label", "no change")
        .shows(&has("S_NOP 0"), true)
        .click("#expand", "")
        .shows(&has("alignment"), true)
        .click("label", "Normalized")
        .shows(&has("alignment"), false);
    let first = browser.value(background);
    assert_ne!(browser.click("#theme", "").value(background), first);
}

#[test]
fn only_the_wrong_column_is_red_and_each_says_what_it_is() {
    let sandbox = Sandbox::new();
    let is_red = "(mark) => {
        const [red, , blue] = getComputedStyle(mark).backgroundColor.match(/[0-9.]+/g);
        return red > 2 * blue;
    }";
    let about = ["before the pass", "the output under test", "difftest's own version of the pass"];
    open_long_function(&sandbox)
        .shows(&format!("visible('td mark').map({is_red})"), [true, false])
        .shows("seen('thead strong, thead .pill')", ["Input", "llc 22.1.8", "wrong", "Rust"])
        .shows("seen('thead small')", about)
        .click("#expand", "")
        .run("scrollTo(0, 900)")
        .shows("[onScreen($('.toolbar')), onScreen(find('thead strong', 'Rust'))]", [false, true]);
}

#[test]
fn a_lines_address_opens_at_that_line_in_the_same_view() {
    let sandbox = Sandbox::new();
    let line = "[seen('.current td')[0], onScreen($('.current th'))]";
    let view = "[$('#raw').checked, $('#expand').checked]";
    let mut browser = open_long_function(&sandbox);
    browser.click("label", "Normalized").click("#expand", "").click(".compare td", "S_NOP 50");
    browser.reopen().shows(line, ("S_NOP 50", true)).shows(view, [false, true]);
    // The link is to a line that starts out collapsed.
    browser.click("#expand", "").click("label", "Raw").click(".fold label", "no change");
    browser.click("tbody th a", "42");
    browser.reopen().shows(line, ("S_NOP 40", true)).shows(view, [true, false]);
}

#[test]
fn one_column_is_selected_and_copied_alone() {
    let sandbox = Sandbox::new();
    let mut browser = open_long_function(&sandbox);
    let mut copied = |column: usize| {
        let cells = format!(".compare td:nth-child({})", column + 1);
        let text = browser.drag(&cells, "S_NOP 59", "S_ENDPGM").copy().clipboard();
        text.lines().map(str::trim).collect::<Vec<_>>().join("; ")
    };
    assert_eq!(copied(1), format!("S_NOP 59; {INPUT}"));
    assert_eq!(copied(2), format!("S_NOP 59; {FOLDED}"));

    browser.click("thead th:last-child .copy", "").shows("seen('thead .copy')[2]", "Copied");
    assert_eq!(browser.clipboard(), sandbox.results("out")[0]["texts"]["rust"]["raw"]);
}

#[test]
fn copy_works_without_a_clipboard_or_else_offers_the_text() {
    let sandbox = Sandbox::new();
    let command = "difftest a.mir --llc llc --filter '^f$'";
    let mut browser = open_long_function(&sandbox);
    // As on a page that is served over plain HTTP.
    browser.run("delete Navigator.prototype.clipboard").click(".commands .copy", "");
    assert_eq!(browser.shows("seen('.commands .copy')[0]", "Copied").clipboard(), command);

    browser.run("document.execCommand = () => false").click(".commands .copy", "");
    browser.shows("[$('dialog').open, getSelection().toString()]", (true, command));
}

#[test]
fn a_fixed_functions_page_shows_what_was_wrong() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    let wrong_llc = sandbox.misbehaving_llc("llc", r#""$LLC" "$@" | sed 's/_e64 7,/_e64 8,/'"#);
    sandbox.difftest(["a.mir", "--llc", &wrong_llc, "--out", "before"]).exits(1);
    sandbox.run("a.mir --baseline before").exits(0).says("1 fixed");
    let mut browser = Browser::at(&sandbox, &sandbox.page("f"));
    assert_has(&browser.text(CARD), "was miscompile: wrong value from V_XOR_B32_e64");
    assert_has(&browser.text("find('thead th', 'wrong').textContent"), "Baseline");
    browser.shows("seen('td.wrong mark')", ["8"]);
}

#[test]
fn a_page_says_whether_it_is_proved_or_why_not() {
    let sandbox = Sandbox::new();
    let reason = "a loop has no invariant";
    let cases = [
        ("sure", "match", json!({ "proved": true }), "Proved:"),
        ("loop", "match", json!({ "proved": false, "unproved": reason }), "Not proved: a loop has"),
        (
            "doubt",
            "differs",
            json!({ "proved": false, "reason": reason }),
            "Not proved: a loop has",
        ),
        ("wrong", "miscompile", json!({ "proved": false }), "Not proved: an output is wrong"),
        ("old", "match", json!({}), "Not proved: this result is from before"),
        ("same", "match", json!({ "llc_hash": "input" }), "nothing to prove"),
    ];
    sandbox.render(&cases.each_ref().map(|it| row(it.0, it.1, it.2.clone())));
    let mut browser = Browser::at(&sandbox, "out/index.html");
    for (name, _, _, words) in cases {
        assert_has(&browser.open(&sandbox.page(name)).text(CARD), words);
    }
}

#[test]
fn the_saved_query_is_one_that_z3_answers() {
    if which::which("z3").is_err() {
        skip("z3");
        return;
    }
    let sandbox = Sandbox::new();
    let body = |result: &str| {
        let start = "liveins: $vgpr0\n%0:vgpr_32 = COPY $vgpr0";
        let end = "S_ENDPGM 0, implicit %1";
        RUN_LINE.to_owned() + &function("f", &format!("{start}\n{result}, implicit $exec\n{end}"))
    };
    sandbox.write("before.mir", body("%1:vgpr_32 = V_MUL_LO_U32_e64 3, %0"));
    sandbox.write("after.mir", body("%1:vgpr_32 = V_LSHL_ADD_U32_e64 %0, 1, %0"));
    sandbox.difftest(["check", "before.mir", "after.mir", "--out", "out"]).exits(0);
    let mut browser = Browser::at(&sandbox, &sandbox.page("f"));
    assert_has(&browser.text(CARD), "Proved, with the solver's help");
    browser.click(".query button", "Save");
    eventually("the query was saved", || sandbox.path("saved/f.smt2").exists());
    let answers = duct::cmd!("z3", sandbox.path("saved/f.smt2")).read().unwrap();
    assert!(!answers.is_empty() && answers.lines().all(|it| it == "unsat"), "{answers}");
}
