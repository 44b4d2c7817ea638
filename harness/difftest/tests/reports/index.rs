//! index.html in a browser.

use super::browser::Browser;
use super::views::odd_row;
use super::*;

const NAMES: &str = "seen('#rows .name')";
const SHOWN: &str = "$('#shown').textContent";
const FOCUSED: &str = "document.activeElement.textContent";

/// A night with something under each heading, in `out`.
fn compare_nights(sandbox: &Sandbox) {
    let known = |function| {
        row(function, "miscompile", json!({ "blame": "llc", "known": "clamp-other-user" }))
    };
    let old =
        |function| with(invalid(function, "a stale kill"), json!({ "cause": "a stale kill" }));
    let unfolded = json!({ "llc_hash": "input", "counts": { "input": 3, "llc": 3, "folded": 0 } });
    let mut before = vec![known("listed"), old("old"), old("mended"), old("mended_too")];
    before.extend(["broken", "broken_too", "worse", "lost", "sure"].map(matching));
    let now = [
        known("listed"),
        known("worse"),
        old("old"),
        matching("mended"),
        matching("mended_too"),
        invalid("broken", "too many `literals`"),
        invalid("broken_too", "too many `literals`"),
        row("lost", "equivalent", unfolded),
        row("sure", "match", json!({ "proved": true })),
        row("untouched", "match", json!({ "llc_hash": "input", "checked": "none" })),
        row("other_gpu", "miscompile", json!({ "blame": "llc", "target": "-mcpu=gfx1100" })),
    ];
    let fault =
        json!({ "id": "clamp-other-user", "cause": "It forgets a reader.", "case": "c.mir" });
    sandbox.store("before", json!({}), &before);
    sandbox.store("now", json!({ "known_faults": [fault] }), &now);
    sandbox.difftest(["merge", "now", "--out", "out", "--baseline", "before"]).exits(1);
}

fn many_matches(count: usize) -> Vec<Value> {
    (0..count).map(|n| matching(&format!("fine{n}"))).collect()
}

#[test]
fn every_count_is_the_number_of_rows_behind_its_link() {
    let sandbox = Sandbox::new();
    compare_nights(&sandbox);
    let mut browser = Browser::at(&sandbox, "out/index.html");
    let headline = "4 new findings with 3 causes in 11 functions";
    assert_has(&browser.text("$('h1').textContent"), headline);
    let links = "[...document.querySelectorAll('.tiles a, .counts a, .groups .number a')]";
    let links = browser.value(&format!("{links}.map((it) => [it.hash, parseInt(it.textContent)])"));
    let links: Vec<(String, usize)> = serde_json::from_value(links).unwrap();
    assert_eq!(links.len(), 20, "{links:?}");
    for (filters, count) in links {
        browser.open(&format!("out/index.html{filters}"));
        let shown = (&filters, format!("{count} of 11"), count);
        browser.shows(&format!("[location.hash, {SHOWN}, {NAMES}.length]"), shown);
    }
}

#[test]
fn the_top_says_what_is_new_fixed_and_lost_and_only_the_new_is_red() {
    let sandbox = Sandbox::new();
    compare_nights(&sandbox);
    let tiles = ["4 new", "1 lost fold", "1 worse", "2 fixed", "1 moved", "2 known", "1 unchanged"];
    let red = "getComputedStyle($('h1'), '::before').color";
    Browser::at(&sandbox, "out/index.html")
        .shows("visible('.tiles a').map((it) => it.innerText.split('\\n')[0].trim())", tiles)
        .shows(
            &format!(
                "visible('.tiles b').filter((it) => getComputedStyle(it).color === {red})
                    .map((it) => it.parentElement.hash)"
            ),
            ["#tag=new"],
        )
        .shows("seen('.groups .pill').slice(0, 3)", ["miscompile", "invalid", "lost fold"])
        .shows("seen('.groups code')", ["literals"])
        .shows("find('details', 'got worse').open", true)
        .click(".tiles a", "worse")
        .shows(NAMES, ["worse"])
        .click(".tiles a", "lost fold")
        .shows("seen('#rows .pill')", ["lost fold"]);
}

#[test]
fn a_filter_that_nothing_meets_shows_no_rows_and_a_way_out() {
    let sandbox = Sandbox::new();
    sandbox.render(&[matching("fine"), invalid("wrong", "bad")]);
    Browser::at(&sandbox, "out/index.html#verdict=miscompile&q=wrong")
        .shows(&format!("[{SHOWN}, {NAMES}]"), json!(["0 of 2", []]))
        .shows("$('[name=verdict]').value", "miscompile")
        .click("#none a", "1 without “miscompile”")
        .shows(NAMES, ["wrong"]);
}

#[test]
fn a_causes_link_names_the_same_cause_in_later_runs() {
    let sandbox = Sandbox::new();
    let stale = || invalid("stale", "a stale kill");
    sandbox.render(&[stale(), invalid("wide", "too wide")]);
    sandbox.write("first.json", sandbox.read("out/results.json"));
    let mut browser = Browser::at(&sandbox, "out/index.html");
    browser.click(".groups .number a", "1 function").shows(NAMES, ["stale"]);

    sandbox.render(&[invalid("long", "too long"), invalid("wide", "too wide"), stale()]);
    browser
        .reopen()
        .shows(NAMES, ["stale"])
        .shows("seen('#cause strong')", ["invalid: a stale kill"]);

    sandbox.render(&[matching("stale"), invalid("wide", "too wide")]);
    let gone = browser.reopen().shows(SHOWN, "0 of 2").text("$('#cause').textContent");
    assert!(gone.contains("a-stale-kill") && gone.contains("does not have"), "{gone}");

    sandbox.difftest(["merge", "in", "--out", "out", "--baseline", "first.json"]);
    browser.reopen().shows(NAMES, ["stale"]).shows("seen('#rows .tag')", ["fixed"]);
}

#[test]
fn search_finds_a_fault_a_cause_and_a_verdict_on_a_gpu() {
    let sandbox = Sandbox::new();
    compare_nights(&sandbox);
    let mut browser = Browser::at(&sandbox, "out/index.html");
    let searches: [(_, &[_]); 5] = [
        ("clamp-other-user", &["worse", "listed"]),
        ("reader forgets", &["worse", "listed"]),
        ("many LITERALS", &["broken", "broken_too"]),
        ("miscompile gfx1100", &["other_gpu"]),
        ("a.mir sure", &["sure"]),
    ];
    for (words, names) in searches {
        browser.click("#clear", "").shows(SHOWN, "11 of 11");
        browser.press("/").write(words).shows(NAMES, names);
    }
    browser.reopen().shows(NAMES, ["sure"]).shows("$('[name=q]').value", "a.mir sure");
}

#[test]
fn a_function_that_nothing_changed_is_neither_unproved_nor_unobserved() {
    let sandbox = Sandbox::new();
    sandbox.render(&[
        row("sure", "match", json!({ "proved": true })),
        row("unseen", "match", json!({ "proved": false, "checked": "none" })),
        row("untouched", "match", json!({ "llc_hash": "input", "checked": "none" })),
    ]);
    Browser::at(&sandbox, "out/index.html")
        .run("$('[name=proof]').focus()")
        .press("p")
        .shows(&format!("[location.hash, {NAMES}]"), ("#proof=proved", ["sure"]))
        .click(".counts a", "not proved")
        .shows(NAMES, ["unseen"])
        .open("out/index.html#checked=none")
        .shows(NAMES, ["unseen"]);
}

#[test]
fn back_returns_to_the_row_that_was_opened() {
    let sandbox = Sandbox::new();
    sandbox.render(&many_matches(450));
    let place = format!("[{NAMES}.length, scrollY, {FOCUSED}]");
    let mut browser = Browser::at(&sandbox, "out/index.html#q=fine");
    browser.shows(&format!("{NAMES}.length"), 200).click("#more", "").shows(FOCUSED, "fine200");
    browser.press("j").press("j").press("k").shows(FOCUSED, "fine201");
    let before = browser.value(&place);
    browser.press("Enter").shows("seen('h1 .name')", ["fine201"]);
    browser.run("history.back()").shows(&place, &before);
    browser.run("window.isStale = true; location.reload()").shows("window.isStale", Value::Null);
    browser.shows(&place, &before);
}

#[test]
fn a_tile_leads_to_its_rows_each_time_and_focus_follows() {
    let sandbox = Sandbox::new();
    compare_nights(&sandbox);
    let mut browser = Browser::at(&sandbox, "out/index.html");
    for _ in 0..2 {
        browser.run("scrollTo(0, 0)").shows("onScreen($('#rows .name'))", false);
        browser.click(".tiles a", "fixed").shows("onScreen($('#rows .name'))", true);
        browser.press("Tab").shows(FOCUSED, "mended");
    }
    browser.run("history.back()").shows(&format!("[{SHOWN}, scrollY]"), ("11 of 11", 0));
}

#[test]
fn the_tables_are_readable_in_a_narrow_window_and_keep_their_headings_in_a_wide_one() {
    let sandbox = Sandbox::new();
    let place = json!({
        "file": "llvm/test/CodeGen/AMDGPU/fold-operands-remove-m0-redef.mir",
        "target": "-mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -mattr=+wavefrontsize64,-real-true16",
    });
    let wrong = invalid("fold_into_an_instruction_with_a_long_name", "a killed register is read");
    let mut rows = many_matches(100);
    rows.push(with(wrong, place));
    sandbox.render(&rows);
    let height = "Math.max(...visible('.list tr').map((it) => it.offsetHeight))";
    Browser::at(&sandbox, "out/index.html")
        .run("scrollTo(0, 2000)")
        .shows("onScreen($('.functions th'))", true)
        .resize(700, 800)
        .shows("[innerWidth, document.documentElement.scrollWidth <= 700]", (700, true))
        .shows(&format!("{height} < 130"), true);
}

#[test]
fn a_match_without_a_page_says_why_and_its_command_makes_one() {
    let sandbox = Sandbox::new();
    sandbox.case("it's.mir", &["plain", "odd.1", "odd_1"]);
    sandbox.run("it's.mir").exits(0);
    let stored: Value = serde_json::from_str(&sandbox.read("out/results.json")).unwrap();
    sandbox.store(
        "in",
        stored["run"].clone(),
        &[sandbox.results("out"), many_matches(2000)].concat(),
    );
    sandbox.difftest(["merge", "in", "--out", "out"]).exits(0);
    let mut browser = Browser::at(&sandbox, "out/index.html#q=it's");
    for name in ["plain", "odd.1"] {
        browser.click("#rows .name", name);
        assert_has(&browser.text("$('.no-page').textContent"), "a large run");
        sandbox.paste(&browser.text("$('.no-page code').textContent")).says(": 1 match");
        assert_eq!(sandbox.results("difftest-function")[0]["function"], name);
        assert_eq!(sandbox.list("difftest-function/functions").len(), 1);
        browser.click("#rows .name", name).shows("seen('.no-page').length", 0);
    }
}

#[test]
fn an_example_without_a_page_leads_to_its_row() {
    let sandbox = Sandbox::new();
    let fields = json!({ "pass": "machine-cse", "proved": true, "texts": null });
    sandbox.render(&["a&b", "c"].map(|name| row(name, "equivalent", fields.clone())));
    Browser::at(&sandbox, "out/index.html")
        .click("summary", "same behaviour")
        .click(".groups .name", "a&b")
        .shows(NAMES, ["a&b"]);
}

#[test]
fn an_odd_name_is_text_in_html_and_xml() {
    let sandbox = Sandbox::new();
    sandbox.render(&[odd_row()]);
    let shown = r#"../</script><img src=x>]]>&`|[a](b)'"$(id)\u{1b}[2J\u{202e}\n#"#;
    let junit = json!(sandbox.read("out/junit.xml"));
    let xml = format!("new DOMParser().parseFromString({junit}, 'text/xml')");
    Browser::at(&sandbox, "out/index.html#cause=<img src=x>&tag=<img src=x>")
        .shows(&format!("[{SHOWN}, document.images.length]"), ("0 of 1", 0))
        .click("#clear", "")
        .shows(&format!("[{NAMES}, document.images.length]"), ([shown], 0))
        .shows(&format!("{xml}.querySelector('testcase').getAttribute('name')"), shown)
        .shows(&format!("{xml}.querySelectorAll('parsererror').length"), 0)
        .click("#rows .name", "")
        .shows("[seen('h1 .name'), document.images.length]", ([shown], 0));
}
