//! The si-fold-operands pass.
