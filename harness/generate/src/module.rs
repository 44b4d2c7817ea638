//! Functions as a file that llc reads.

use difftest_amdgpu::Generation;
use difftest_mir::{Annotations, Function, Operand, Style, print_function};

/// The ways in which generated code names the address of a global.
pub(crate) const ADDRESSES: [&str; 4] = [
    "target-flags(amdgpu-abs32-lo) @lds",
    "target-flags(amdgpu-abs32-lo) @lds + 4",
    "target-flags(amdgpu-abs32-lo) @table",
    "target-flags(amdgpu-abs32-hi) @table",
];
pub(crate) const WIDE_ADDRESS: &str = "target-flags(amdgpu-abs64) @table";
const GLOBALS: &str = "  @lds = external addrspace(3) global [0 x i32]
  @table = external addrspace(1) global [16 x i32]
";

/// A generated function as text, which is much cheaper to keep.
#[derive(Debug)]
pub struct Printed {
    name: String,
    document: String,
    names_a_global: bool,
    is_shader: bool,
}

impl Printed {
    pub fn new(function: &Function) -> Printed {
        Printed {
            name: function.name.clone(),
            document: print_function(function, Style::Minimal),
            names_a_global: names_a_global(function),
            is_shader: is_shader(function),
        }
    }

    /// A MIR file of these functions. It has IR only if one of them needs that.
    pub fn join<'a>(functions: impl IntoIterator<Item = &'a Printed> + Clone) -> String {
        let mut text = String::new();
        if functions.clone().into_iter().any(|it| it.names_a_global || it.is_shader) {
            text.extend(["--- |\n", GLOBALS]);
            for function in functions.clone() {
                let convention = if function.is_shader { "amdgpu_ps " } else { "" };
                text.extend([
                    "  define ",
                    convention,
                    "void @",
                    &function.name,
                    "() { ret void }\n",
                ]);
            }
            text.push_str("...\n");
        }
        text.extend(functions.into_iter().map(|function| &*function.document));
        text
    }
}

/// A MIR file of generated functions.
pub fn print_module<'a>(functions: impl IntoIterator<Item = &'a Function>) -> String {
    Printed::join(&functions.into_iter().map(Printed::new).collect::<Vec<_>>())
}

/// From GFX12 on there is no IEEE bit, and llc takes only a shader to be outside that mode.
fn is_shader(function: &Function) -> bool {
    !function.properties.mode.ieee && function.subtarget.generation() >= Generation::Gfx12
}

fn names_a_global(function: &Function) -> bool {
    let mut operands = function.all_insts().flat_map(|inst| &function[inst].operands);
    operands.any(|operand| matches!(operand, Operand::Global(_)))
}

/// A function of a case without what ties it to the case's IR, unless its code needs that.
pub fn detach(mut function: Function) -> Option<Function> {
    function.unlink_header_from_ir();
    for block in function.blocks() {
        function[block].label = None;
    }
    for inst in function.all_insts().collect::<Vec<_>>() {
        let is_foreign = |it: &Operand| matches!(it, Operand::Global(_) | Operand::Other(_));
        match function[inst].operands.iter().any(is_foreign) {
            true if function[inst].opcode.is_debug() => function.remove(inst),
            true => return None,
            false => function.set_annotations(inst, Annotations::default()),
        }
    }
    Some(function)
}
