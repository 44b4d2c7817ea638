//! A model of AMDGPU machine functions, with a MIR parser and printer.
