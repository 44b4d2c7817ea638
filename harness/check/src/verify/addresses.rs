//! What frame indices and the addresses of globals turn into when the code is emitted.

use difftest_amdgpu::{Constants, Feature, OpcodeFlags, OperandInfo, OperandKind, op};
use difftest_mir::Operand;

use super::Site;

/// The greatest inline integer.
const INLINE_OFFSET: u64 = 64;

/// Whether frame lowering is sure to put a literal in place of this frame index. It does so
/// wherever the operand takes one, and does not look at the other operands.
pub(super) fn frame_index_is_literal(site: Site<'_>, index: i32, info: &OperandInfo) -> bool {
    let takes_literal = matches!(info.kind, OperandKind::Source(_, Constants::InlineOrLiteral))
        && (!site.desc.is(OpcodeFlags::VOP3) || site.gpu.has(Feature::VOP3_LITERAL));
    takes_literal
        && site.function.is_entry_function()
        && !is_rebuilt(site)
        && lies_past_inline_offsets(site, index)
}

/// Lowering adds the offset to an add's other constant, or splits a vector add.
fn is_rebuilt(site: Site<'_>) -> bool {
    match site.opcode {
        op::S_ADD_I32 | op::S_ADD_U32 => {
            !site.operands.iter().any(|operand| matches!(operand, Operand::Global(_)))
        }
        op::V_ADD_U32_e32 | op::V_ADD_U32_e64 | op::V_ADD_CO_U32_e32 | op::V_ADD_CO_U32_e64 => true,
        _ => false,
    }
}

/// Objects are laid out in their order, from 0 up.
fn lies_past_inline_offsets(site: Site<'_>, index: i32) -> bool {
    let sizes = (0..index).filter_map(|before| Some(site.function.stack_object(before)?.size));
    let mut end = 0u64;
    sizes.take(INLINE_OFFSET as usize + 1).any(|size| {
        end = end.saturating_add(size);
        end > INLINE_OFFSET
    })
}

/// Whether the linker fills in 64 bits here, as for `target-flags(amdgpu-abs64) @table`.
pub(super) fn is_64_bit_relocation(site: Site<'_>, operand: &Operand) -> bool {
    let (Operand::Global(text) | Operand::Other(text)) = *operand else { return false };
    let flags = site.function[text].strip_prefix("target-flags(").and_then(|it| it.split_once(')'));
    flags.is_some_and(|(flags, _)| flags.ends_with("64"))
}
