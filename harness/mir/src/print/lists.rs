//! The `registers:` and `liveins:` lists before the body.

use super::instruction::{class_name, is_leading_def, register};
use super::record::Writer;
use super::{Style, write_number};
use crate::yaml::FlowWriter;
use crate::{Function, Reg, VReg};

pub(super) fn registers(writer: &mut Writer<'_>, function: &Function) {
    let is_full = writer.style != Style::Minimal;
    let referred = if is_full { Vec::new() } else { referred_to_by_lists(function) };
    let is_listed = |&reg: &VReg| {
        function[reg].name.is_none()
            && (is_full || referred[reg.index()] || body_lacks_class(function, reg))
    };
    list(writer, "registers", function.vregs().filter(is_listed), |out, flow, reg| {
        let data = &function[reg];
        out.push_str("id: ");
        write_number(out, reg.index());
        flow.item(out);
        out.push_str("class: ");
        out.push_str(class_name(data));
        optional_register(out, flow, function, "preferred-register: '", data.hint, is_full);
        if is_full || data.is_whole_wave {
            flow.item(out);
            out.push_str("flags: ");
            let mut flags = FlowWriter::open(out, "[");
            if data.is_whole_wave {
                flags.item(out);
                out.push_str("WWM_REG");
            }
            flags.close(out, "]");
        }
    });
}

pub(super) fn live_ins(writer: &mut Writer<'_>, function: &Function) {
    let is_full = writer.style != Style::Minimal;
    list(writer, "liveins", function.document.live_ins.iter(), |out, flow, &(physical, copy)| {
        out.push_str("reg: '");
        register(out, function, physical.into());
        out.push('\'');
        optional_register(out, flow, function, "virtual-reg: '", copy.map(Reg::from), is_full);
    });
}

fn list<T>(
    writer: &mut Writer<'_>,
    key: &str,
    items: impl Iterator<Item = T>,
    print: impl Fn(&mut String, &mut FlowWriter, T),
) {
    let mut items = items.peekable();
    if items.peek().is_some() {
        writer.out.extend([key, ":\n"]);
    } else if writer.style != Style::Minimal {
        writer.padded_key(key);
        writer.out.push_str("[]\n");
    }
    for item in items {
        writer.out.push_str("  - ");
        let mut flow = FlowWriter::open(writer.out, "{");
        flow.item(writer.out);
        print(writer.out, &mut flow, item);
        flow.close(writer.out, "}\n");
    }
}

fn optional_register(
    out: &mut String,
    flow: &mut FlowWriter,
    function: &Function,
    opening: &str,
    reg: Option<Reg>,
    is_full: bool,
) {
    if is_full || reg.is_some() {
        flow.item(out);
        out.push_str(opening);
        if let Some(reg) = reg {
            register(out, function, reg);
        }
        out.push('\'');
    }
}

/// For each register, whether a list says something about it or mentions it.
fn referred_to_by_lists(function: &Function) -> Vec<bool> {
    let mut referred: Vec<bool> = function
        .vregs()
        .map(|reg| function[reg].hint.is_some() || function[reg].is_whole_wave)
        .collect();
    let hints = function.vregs().filter_map(|reg| function[reg].hint?.as_virtual());
    for reg in hints.chain(function.document.live_ins.iter().filter_map(|(_, copy)| *copy)) {
        referred[reg.index()] = true;
    }
    referred
}

/// A class is printed before the `=`, or on the uses of a register that has no definition.
fn body_lacks_class(function: &Function, reg: VReg) -> bool {
    let is_leading =
        |slot: crate::Slot| function[slot.inst].operands[..=slot.index].iter().all(is_leading_def);
    function.def(reg).is_some() && !function.defs(reg).any(is_leading)
}
