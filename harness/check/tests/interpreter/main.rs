mod counterexamples;
mod every_opcode;
mod lanes;
mod operands;
mod reach;
mod support;
mod undefined;
