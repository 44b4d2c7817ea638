//! A file as people save it gives the same result as a clean one.

use crate::support::{RUN_LINE, Sandbox, folding_function, llc};

fn variants(clean: &str) -> Vec<Vec<u8>> {
    let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = [b"# caf\xe9\n", clean.as_bytes()].concat();
    let texts = [
        clean.to_owned(),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{feff}{clean}"),
        clean.replace('\n', " \t\n"),
        clean.trim_end().to_owned(),
        format!("# 折り畳み, свёртка, طي 🙂\n{clean}"),
    ];
    texts.into_iter().map(String::into_bytes).chain([utf16, latin1]).collect()
}

#[test]
fn cases() {
    let sandbox = Sandbox::new();
    let clean = RUN_LINE.replace(" -run", " \\\n# RUN: -run") + &folding_function("f", 7);
    let variants = variants(&clean);
    for (at, variant) in variants.iter().enumerate() {
        sandbox.write(&format!("t/{at}.mir"), variant);
    }
    sandbox.run("t").exits(0);
    let rows = sandbox.rows(&["verdict", "target", "input_hash", "llc_hash"]);
    assert_eq!(rows, vec![rows[0].clone(); variants.len()]);
}

#[test]
fn configs() {
    let sandbox = Sandbox::new();
    sandbox.write("big.mir", vec![b'#'; 2 << 20]);
    for variant in variants("[limits]\ncase-mib = 1\n") {
        sandbox.write("c.toml", variant);
        sandbox.run("big.mir --config c.toml").exits(1).says("limit of 1 MiB");
    }
}

#[test]
fn paths_with_spaces_accents_and_links() {
    let sandbox = Sandbox::new();
    sandbox.case("mes cas/pliage é.MIR", &["f"]);
    sandbox.case("elsewhere/b.mir", &["g"]);
    for (target, link) in
        [("../elsewhere", "mes cas/lien"), (".", "mes cas/loop"), (&llc(), "my llc")]
    {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    sandbox.difftest(["mes cas", "--llc", "./my llc", "--out", "out"]).exits(0);
    assert_eq!(
        sandbox.rows(&["file", "verdict"]),
        ["mes cas/lien/b.mir match", "mes cas/pliage é.MIR match"]
    );
}

#[test]
fn the_config_of_the_first_release_still_opens() {
    let sandbox = Sandbox::new();
    sandbox.case("a.mir", &["f"]);
    sandbox.write("c.toml", include_str!("fixtures/difftest-0.1.toml"));
    sandbox.run("a.mir --config c.toml").exits(0);
}
