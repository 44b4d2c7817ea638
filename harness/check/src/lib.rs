//! A verifier and an interpreter for AMDGPU machine functions.
