//! A real git repository stands in for llvm-project. Each commit names the llc that it "builds".

use std::collections::HashSet;
use std::fs;
use std::process::Command;

use super::{OMOD, bisect, regression};
use crate::support::{RUN_LINE, Ran, Sandbox, folding_function, llc};

const FAULTY: &str = "19.1.0";
const FIXED: &str = "20.1.0";
const BROKEN: &str = "broken";

/// `../signal-N` holds a signal for difftest to get in the middle of build number N.
const BUILD: &str = r#"
    echo "building $(cat release)"
    signal=../signal-$(($(wc -l < ../built) + 1))
    if [ -e "$signal" ]; then name=$(cat "$signal"); rm "$signal"; kill -"$name" $PPID; exec sleep 60; fi
    git rev-parse HEAD >> ../built
    [ "$(cat release)" != broken ] && ln -sf "$(cat release)" llc"#;

struct Project {
    sandbox: Sandbox,
    case: String,
    commits: Vec<String>,
}

impl Project {
    fn with(releases: &[&str]) -> Project {
        let sandbox = Sandbox::new();
        sandbox.write("built", "");
        sandbox.write("llvm project/.gitignore", "/llc\n");
        let mut project = Project { sandbox, case: regression(OMOD), commits: Vec::new() };
        project.git(&["init", "--quiet", "--initial-branch=main"]);
        project.commit(releases);
        project
    }

    fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=difftest", "-c", "user.email=difftest@example.invalid"];
        let git =
            duct::cmd("git", identity.iter().chain(args)).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.dir(self.sandbox.path("llvm project")).read().unwrap()
    }

    fn commit(&mut self, releases: &[&str]) {
        for &release in releases {
            let llc = match release {
                FAULTY | FIXED => self.sandbox.difftest(["fetch", release]).exits(0).stdout,
                other => other.to_owned(),
            };
            self.sandbox.write("llvm project/release", llc);
            self.git(&["add", "--all"]);
            let subject = format!("Change {}", self.commits.len());
            self.git(&["commit", "--quiet", "--allow-empty", "--message", &subject]);
            self.commits.push(self.git(&["rev-parse", "HEAD"]));
        }
    }

    fn command(&self, good: &str, build: &str) -> Command {
        let mut command = bisect(&self.sandbox, &self.case, good, "main");
        command.args(["--git", "llvm project", "--build", build, "--llc", "llc"]);
        command
    }

    fn bisect(&self) -> Ran {
        Ran::of(&mut self.command(&self.commits[0], BUILD))
    }

    fn built(&self) -> Vec<String> {
        self.sandbox.read("built").lines().map(String::from).collect()
    }

    #[track_caller]
    fn assert_put_back(&self) {
        assert_eq!(self.git(&["status", "--porcelain", "--branch"]), "## main");
    }
}

#[test]
fn finds_the_fix_among_broken_builds_and_keeps_their_logs() {
    let releases = [FAULTY, FAULTY, BROKEN, FAULTY, BROKEN, BROKEN, FAULTY, FIXED, BROKEN, FIXED];
    let project = Project::with(&releases);
    let ran = project.bisect().exits(0).names(&project.commits[7]);
    ran.says("Change 7")
        .says("skipped: the build exited with status 1")
        .says("step 1, about 5 left");
    project.assert_put_back();
    let log = format!("llvm project/.git/difftest-bisect/logs/{}.log", project.commits[5]);
    assert_eq!(project.sandbox.read(&log), "building broken\n");
}

#[test]
fn finds_what_broke_it_in_few_builds() {
    let project = Project::with(&[&[FIXED; 5][..], &[FAULTY; 12]].concat());
    project.bisect().exits(0).names(&project.commits[5]).says("invalid result");
    assert_eq!(project.built().len(), 6);
}

#[test]
fn says_when_broken_builds_leave_a_range() {
    let project = Project::with(&[FIXED, FIXED, BROKEN, "/no/llc", FAULTY, FAULTY]);
    let range = format!("one of {}", project.commits[2..5].join(" "));
    project.bisect().exits(1).names(&range).says("leave a range").says("left no llc");
}

#[test]
fn a_third_behaviour_is_reported_and_not_taken_for_bad() {
    let tools = Sandbox::new();
    let crash = &*tools.misbehaving_llc("crash", "kill -SEGV $$");
    let apart = Project::with(&[FIXED, FIXED, crash, crash, crash, FIXED, FAULTY]);
    apart.bisect().exits(0).names(&apart.commits[6]).says("A third behaviour, like neither");

    let adjoining = Project::with(&[FIXED, FIXED, crash, crash, FAULTY, FAULTY]);
    let ran = adjoining.bisect().exits(0).names(&adjoining.commits[4]);
    ran.says(&format!("as the older end does is {:.12}", adjoining.commits[1]));
}

#[test]
fn follows_a_lost_fold_though_both_outputs_are_correct() {
    let tools = Sandbox::new();
    let idle = r#"exec "$LLC" $(echo "$*" | sed s/=si-fold-operands/=none/)"#;
    let (real, idle) = (llc(), tools.misbehaving_llc("idle", idle));
    let mut project = Project::with(&[&real, &real, &real, &idle, &idle]);
    project.case = "case.mir".into();
    project.sandbox.write("case.mir", RUN_LINE.to_owned() + &folding_function("f", 7));
    project.bisect().exits(0).names(&project.commits[3]).says("following the output for f");
}

#[test]
fn a_program_is_lowered_only_by_the_older_end_even_after_an_interruption() {
    let tools = Sandbox::new();
    let unable_to_lower = |name, body| {
        let inner = tools.misbehaving_llc(&format!("{name}-inner"), body);
        tools.script(
            name,
            &format!(r#"case "$*" in *-stop-before*) exit 1 ;; esac; exec '{inner}' "$@""#),
        )
    };
    let sound = unable_to_lower("sound", r#"exec "$LLC" "$@""#);
    let crash = unable_to_lower("crash", "kill -SEGV $$");
    let mut project = Project::with(&[&llc(), &sound, &sound, &crash, &crash]);
    project.case = "f.ll".into();
    let ir = "define i32 @f(i32 %x) {\n  %y = xor i32 %x, 7\n  ret i32 %y\n}\n";
    project.sandbox.write("f.ll", format!("; RUN: llc -mtriple=amdgcn -mcpu=gfx900 < %s\n{ir}"));
    project.sandbox.write("signal-3", "INT");
    project.bisect().exits(130);
    project.bisect().exits(0).names(&project.commits[3]).says("lowers it with");
}

#[test]
fn resumes_without_repeating_a_build_however_it_was_stopped() {
    for (signal, status) in [("INT", Some(130)), ("TERM", Some(130)), ("KILL", None)] {
        let project = Project::with(&[&[FAULTY; 6][..], &[FIXED; 3]].concat());
        project.sandbox.write("signal-4", signal);
        assert_eq!(project.bisect().status, status);
        if status.is_some() {
            project.assert_put_back();
        }
        assert_eq!(project.built().len(), 3);

        project.bisect().exits(0).names(&project.commits[6]);
        project.assert_put_back();
        let built = project.built();
        assert_eq!(built.len(), built.iter().collect::<HashSet<_>>().len(), "{signal}: {built:?}");
    }
}

#[test]
fn a_finished_bisect_is_not_reused() {
    let project = Project::with(&[FAULTY, FIXED]);
    project.bisect().exits(0);
    project.bisect().exits(0);
    assert_eq!(project.built().len(), 4);
}

#[test]
fn refuses_uncommitted_changes_and_leaves_them() {
    let project = Project::with(&[FAULTY, FIXED]);
    project.sandbox.write("llvm project/release", "my work");
    project.bisect().exits(2).says("uncommitted changes");
    assert_eq!(project.sandbox.read("llvm project/release"), "my work");
    assert!(project.built().is_empty());
}

#[test]
fn what_a_build_changes_is_set_aside_and_a_detached_head_comes_back() {
    let project = Project::with(&[FAULTY, FAULTY, FIXED]);
    project.git(&["checkout", "--quiet", &project.commits[1]]);
    let build = format!("{BUILD} && echo edited >> release");
    let ran = Ran::of(&mut project.command(&project.commits[0], &build));
    let ran = ran.exits(0).names(&project.commits[2]);
    let patch = ran.stderr.lines().find_map(|line| line.split_once("set aside in ")).unwrap().1;
    assert!(fs::read_to_string(patch).unwrap().contains("+edited"));
    assert_eq!(project.git(&["rev-parse", "HEAD"]), project.commits[1]);
    assert_eq!(project.git(&["status", "--porcelain"]), "");
}

#[test]
fn stops_early_on_ends_that_are_of_no_use() {
    for (releases, message, builds) in [
        ([FIXED, FAULTY, FIXED], "the two ends do not differ", 2),
        ([BROKEN, FAULTY, FIXED], "--good is of no use", 1),
        ([FAULTY, FIXED, BROKEN], "--bad is of no use", 2),
    ] {
        let project = Project::with(&releases);
        project.bisect().exits(2).says(message);
        project.assert_put_back();
        assert_eq!(project.built().len(), builds);
    }
    let project = Project::with(&[FAULTY, FIXED]);
    Ran::of(&mut project.command("absent", BUILD)).exits(2).says("has no commit `absent`");
    Ran::of(&mut project.command("main", BUILD)).exits(2).says("the same commit");
}

#[test]
fn starts_from_a_release_branch() {
    let mut project = Project::with(&[FAULTY, FAULTY, FAULTY, FIXED, FIXED]);
    project.git(&["checkout", "--quiet", "-b", "stable", &project.commits[1]]);
    project.commit(&[FAULTY]);
    project.git(&["checkout", "--quiet", "-b", "reverted", &project.commits[3]]);
    project.commit(&[FAULTY]);
    Ran::of(&mut project.command("stable", BUILD)).exits(0).names(&project.commits[3]);
    Ran::of(&mut project.command("reverted", BUILD)).exits(2).says("on the branch of --good");
}

#[test]
fn goes_into_the_branch_that_a_merge_brought() {
    let mut project = Project::with(&[FIXED, FIXED, FIXED]);
    project.git(&["checkout", "--quiet", "-b", "upstream", &project.commits[0]]);
    project.commit(&[FIXED, FAULTY, FAULTY]);
    project.git(&["checkout", "--quiet", "main"]);
    project.git(&["merge", "--quiet", "--no-edit", "upstream"]);
    project.bisect().exits(0).names(&project.commits[4]);
}
