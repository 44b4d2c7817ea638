use super::*;

fn store_shard(sandbox: &Sandbox, dir: &str, (index, count): (u32, u32), fields: Value) {
    let mut run = json!({ "shard": { "index": index, "count": count }, "fingerprint": "same" });
    run.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    sandbox.store(dir, run, &[row("f", "match", json!({ "file": format!("{index}.mir") }))]);
}

#[test]
fn shards_may_come_in_any_order() {
    let sandbox = Sandbox::new();
    store_shard(&sandbox, "one", (1, 2), json!({}));
    store_shard(&sandbox, "two", (2, 2), json!({}));
    sandbox.difftest(["merge", "two", "one", "--out", "out"]).exits(0).says("2 match");
    let files: Vec<_> = sandbox.results("out").iter().map(|row| row["file"].clone()).collect();
    assert_eq!(files, ["1.mir", "2.mir"]);
    assert!(!sandbox.read("out/results.json").contains("shard"));
}

#[test]
fn shards_that_are_not_one_whole_run_are_refused() {
    let sandbox = Sandbox::new();
    store_shard(&sandbox, "one", (1, 2), json!({}));
    store_shard(&sandbox, "two", (2, 2), json!({}));
    store_shard(&sandbox, "of-three", (2, 3), json!({}));
    store_shard(&sandbox, "other-cases", (2, 2), json!({ "fingerprint": "other" }));
    store_shard(&sandbox, "other-llc", (2, 2), json!({ "llc": { "version": "21.1.8" } }));
    store_shard(&sandbox, "strict", (2, 2), json!({ "strict": true }));
    store_shard(&sandbox, "compared", (2, 2), json!({ "comparison": { "baseline": "old" } }));
    sandbox.store("whole", json!({}), &[matching("f")]);
    let cases = [
        ("one", "missing shard 2/2"),
        ("one two one", "shard 1/2 is repeated"),
        ("one of-three", "it is 2/3, in a run of 2"),
        ("one other-cases", "their cases or their config differ"),
        ("one other-llc", "a different llc"),
        ("one strict", "--strict"),
        ("one compared", "their baselines differ"),
        ("one whole", "not a shard"),
        ("one nowhere", "cannot read nowhere"),
    ];
    for (dirs, message) in cases {
        let args = ["merge", "--out", "out"].into_iter().chain(dirs.split(' '));
        sandbox.difftest(args).exits(2).says(message);
        assert!(sandbox.list("out").is_empty());
    }
}
