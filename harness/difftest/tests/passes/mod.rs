//! `--pass`: any pass of llc, or all of them, in every command.

mod commands;
mod known_faults;
mod on_mir;
mod pipeline;

use crate::support::{Sandbox, function};

const NO_FAULTS: &str = "--config none.toml";

/// With the two wrong programs, and a config in which none of llc's faults is known.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("none.toml", "known-fault = []");
    sandbox.copy("programs/sdwa-shift.ll", "sdwa.ll");
    sandbox.copy("programs/dpp-shift.ll", "dpp.ll");
    sandbox
}

/// A case in which si-peephole-sdwa folds a shift into its user. llc 22 gets `V_ASHRREV_I16` wrong.
fn shift_case(opcode: &str, amount: u32) -> String {
    let body = format!(
        "liveins: $vgpr0, $vgpr1
         %0:vgpr_32 = COPY $vgpr0
         %1:vgpr_32 = COPY $vgpr1
         %2:vgpr_32 = {opcode}_e64 {amount}, %0, implicit $exec
         %3:vgpr_32 = V_XOR_B32_e64 %2, %1, implicit $exec
         %4:vgpr_32 = V_LSHRREV_B32_e64 16, %1, implicit $exec
         %5:vgpr_32 = V_ADD_U32_e64 %4, %3, 0, implicit $exec
         S_ENDPGM 0, implicit %5"
    );
    let run = "# RUN: llc -mtriple=amdgcn -mcpu=gfx900 -run-pass=si-peephole-sdwa %s -o -\n";
    run.to_owned() + &function("f", &body)
}

fn right_case() -> String {
    shift_case("V_LSHRREV_B32", 16)
}

fn wrong_case() -> String {
    shift_case("V_ASHRREV_I16", 8)
}

/// The function, pass, instance and verdict of each row that is blamed on llc.
fn convictions(sandbox: &Sandbox) -> Vec<String> {
    let rows = sandbox.rows(&["function", "pass", "instance", "verdict", "blame"]);
    rows.iter().filter_map(|it| it.strip_suffix(" llc")).map(str::to_owned).collect()
}
