//! Random edits of sound functions, judged by llc's verifier and by ours.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use difftest_amdgpu::{Opcode, PhysReg, RegClass, SubReg};
use difftest_check::{new_faults, verify};
use difftest_mir::{
    Function, Module, Operand, Position, ReadOptions, RegFlags, RegOperand, Style, print_function,
    print_inst,
};

use crate::support::{Random, read};

const CLASSES: [&str; 12] = [
    "sreg_32",
    "sreg_32_xm0_xexec",
    "sreg_64",
    "sgpr_128",
    "vgpr_16",
    "vgpr_32",
    "vreg_64",
    "vreg_64_align2",
    "vreg_128",
    "agpr_32",
    "areg_64",
    "av_32",
];
const PARTS: [&str; 7] = ["sub0", "sub1", "sub3", "sub0_sub1", "sub1_sub2", "lo16", "hi16"];
const PHYSICAL: [&str; 7] = ["vcc", "vcc_lo", "scc", "m0", "exec", "sgpr7", "vgpr3"];
const CONSTANTS: [i64; 6] = [0, 1, 65, 0x3f80_0000, -1234, 0x1_0000_0001];

/// Makes one edit of the kind that a faulty peephole might, and says what it was.
fn plant(function: &mut Function, random: &mut Random) -> Option<String> {
    let inst = random.pick(function.all_insts())?;
    let other = random.pick(function.all_insts())?;
    let slot = inst.slot(random.pick(0..function[inst].operands.len())?);
    let (old, was) = (function[slot].as_reg(), print_inst(function, inst));
    let source = old.filter(|reg| reg.is_use() && !reg.is(RegFlags::IMPLICIT));
    let virtual_reg = old.filter(|reg| reg.reg.as_virtual().is_some());
    match random.below(15) {
        0 => function.set_operand(slot, old.filter(RegOperand::is_use)?.with(RegFlags::KILL)),
        1 => function.set_operand(slot, old.filter(RegOperand::is_def)?.with(RegFlags::DEAD)),
        2 => function.set_operand(slot, source.and(random.pick(CONSTANTS)).map(Operand::Imm)?),
        3 | 4 => {
            let reg = random.pick(function.vregs().filter(|&reg| function.def(reg).is_some()))?;
            function.set_operand(slot, RegOperand { reg: reg.into(), ..source? });
        }
        5 => {
            let reg = PhysReg::from_name(random.pick(PHYSICAL)?)?.into();
            function.set_operand(slot, RegOperand { reg, sub: None, ..source? });
        }
        6 => {
            let sub = SubReg::from_name(random.pick(PARTS)?)
                .filter(|_| source.is_some_and(|it| it.sub.is_none()));
            function.set_operand(slot, virtual_reg.and(source)?.with_sub(sub));
        }
        7 => {
            function[virtual_reg?.reg.as_virtual()?].class =
                RegClass::from_name(random.pick(CLASSES)?)
        }
        8 => function.remove(inst),
        9 => {
            let moved = function[inst].clone();
            function.insert(Position::Before(other), moved);
            function.remove(inst);
        }
        10 => {
            let partner = inst.slot(random.pick(0..function[inst].explicit_count())?);
            let swapped = function[partner];
            swapped.as_reg().is_none_or(|it| it.is_use()).then_some(())?;
            function.set_operand(partner, source?);
            function.set_operand(slot, swapped);
        }
        11 => function.remove_operand(slot),
        12 => function.set_opcode(inst, function[other].opcode),
        13 => {
            function[slot].as_imm()?;
            function.set_operand(slot, RegOperand::read(random.pick(function.vregs())?));
        }
        _ => {
            source?;
            let object = function.add_stack_object(4, 4);
            function.set_operand(slot, object);
        }
    }
    Some(format!("{}  =>  {}", was.trim(), print_inst(function, inst).trim()))
}

/// A file, and the target flags of its first RUN line.
struct Case {
    text: String,
    flags: [String; 3],
}

impl Case {
    fn all(folder: &Path) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            if path.is_dir() {
                paths.extend(Case::all(&path));
            } else if path.extension().is_some_and(|it| it == "mir") {
                paths.push(path);
            }
        }
        paths.sort();
        paths
    }

    fn read(path: &Path) -> Option<Case> {
        let text = std::fs::read_to_string(path).ok()?;
        let line = text.lines().find(|line| line.contains("RUN: llc"))?;
        let value = |flag| line.split(' ').find_map(|it| it.strip_prefix(flag)).unwrap_or("");
        let flags = ["-mtriple=", "-mcpu=", "-mattr="].map(|flag| value(flag).to_owned());
        Some(Case { text, flags })
    }

    fn options(&self) -> ReadOptions<'_> {
        let [triple, cpu, features] = &self.flags;
        ReadOptions { triple, cpu, features, ..ReadOptions::default() }
    }

    /// One of its functions that has no fault, and the IR to put before it.
    fn sound_function(&self, random: &mut Random) -> Option<(Function, String)> {
        let module = Module::parse(&self.text).ok()?;
        let function = random.pick(module.functions())?.parse(&self.options()).ok()?;
        let is_sound = function.is_ssa() && verify(&function).is_empty();
        is_sound.then(|| (function, module.print_ir(&self.options())))
    }

    /// The first objection of llc's verifier, if llc could read the text and did not crash.
    fn ask_llc(&self, text: &str) -> Option<Option<String>> {
        let [triple, cpu, features] = &self.flags;
        let mut llc = Command::new(std::env::var("DIFFTEST_LLC").unwrap_or("llc-22".into()))
            .args([
                format!("-mtriple={triple}"),
                format!("-mcpu={cpu}"),
                format!("-mattr={features}"),
            ])
            .args(["-x", "mir", "-run-pass=none", "-verify-machineinstrs"])
            .env("LLVM_DISABLE_SYMBOLIZATION", "1")
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::piped())
            .spawn()
            .expect("the tests need llc-22 on PATH, or DIFFTEST_LLC");
        llc.stdin.take().unwrap().write_all(text.as_bytes()).unwrap();
        let output = llc.wait_with_output().unwrap();
        let log = String::from_utf8_lossy(&output.stderr);
        match log.lines().find_map(|line| line.strip_prefix("*** Bad machine code: ")) {
            Some(objection) => Some(Some(objection.trim_end_matches(" ***").to_owned())),
            None => output.status.success().then_some(None),
        }
    }
}

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verifier/samples")
}

/// Plants faults until llc has rejected `wanted`, and returns those that we let through.
fn missed(folder: &Path, wanted: usize) -> Vec<String> {
    let (paths, mut random) = (Case::all(folder), Random(7));
    let (mut rejected, mut missed, mut tally) = (0, Vec::new(), BTreeMap::<String, usize>::new());
    for _ in 0..wanted * 100 {
        let path = &paths[random.below(paths.len())];
        let Some(case) = Case::read(path) else { continue };
        let Some((sound, ir)) = case.sound_function(&mut random) else { continue };
        let mut edited = sound.clone();
        let Some(edit) = (0..20).find_map(|_| plant(&mut edited, &mut random)) else { continue };
        let text = print_function(&edited, Style::Readable);
        let Ok(mut printed) = read(&text, &case.options()) else { continue };
        // The IR's attributes may have chosen another GPU.
        printed.subtarget = sound.subtarget;
        let ours = new_faults(&sound, &printed).first().map(|fault| fault.rule.name());
        let Some(theirs) = case.ask_llc(&format!("{ir}{text}")) else { continue };
        let place = format!("{} {}: {edit}", path.display(), sound.name);
        match (&theirs, ours) {
            (Some(objection), None) => missed.push(format!("{objection}: {place}")),
            (None, Some(rule)) => println!("only we reject, by {rule}: {place}"),
            _ => {}
        }
        *tally.entry(format!("llc: {theirs:?}, we: {}", ours.is_some())).or_default() += 1;
        rejected += usize::from(theirs.is_some());
        if rejected == wanted {
            println!("{tally:#?}");
            return missed;
        }
    }
    panic!("llc rejected only {rejected} edits");
}

#[test]
fn rejects_what_llc_rejects() {
    assert_eq!(missed(&samples(), 40), [""; 0]);
}

#[test]
#[ignore = "takes minutes; DIFFTEST_CORPUS names a folder of cases to use instead of the samples"]
fn rejects_what_llc_rejects_in_a_corpus() {
    let folder = std::env::var_os("DIFFTEST_CORPUS").map_or_else(samples, PathBuf::from);
    assert_eq!(missed(&folder, 500), [""; 0]);
}

#[test]
fn no_amount_of_damage_makes_it_panic() {
    let cases = Vec::from_iter(Case::all(&samples()).iter().filter_map(|path| Case::read(path)));
    let (opcodes, mut random) = (Vec::from_iter(Opcode::all()), Random(3));
    let mut faults = 0;
    for case in cases.iter().cycle().take(100) {
        let Some((mut before, _)) = case.sound_function(&mut random) else { continue };
        for _ in 0..40 {
            let mut after = before.clone();
            if let Some(inst) = random.pick(after.all_insts()).filter(|_| random.below(8) == 0) {
                // The first opcodes are those of every target, which have the loosest shapes.
                let limit = [40, opcodes.len()][random.below(2)];
                after.set_opcode(inst, opcodes[random.below(limit)]);
            }
            plant(&mut after, &mut random);
            faults += new_faults(&before, &after).len();
            assert_eq!(new_faults(&after, &after), []);
            before = after;
        }
    }
    assert!(faults > 1_000);
}
