//! Small IR functions that are defined on every input, and that llc lowers to modelled semantics.

/// A type, and a body that makes `%r` of `%x`, `%y` and `%z`, all of that type, which is `T`.
/// `%a` to `%d` are the arguments' 32-bit words. A semicolon ends a line.
pub(super) const FUNCTIONS: &[(&str, &str)] = &[
    ("i32", "%t = add T %x, %y; %r = sub T %t, %z"),
    ("i32", "%r = sub T 1000, %x"),
    ("i32", "%t = add T %x, %y; %r = add T %t, %z"),
    ("i32", "%r = mul T %x, %y"),
    ("i32", "%t = and T %x, %y; %u = or T %t, %z; %r = xor T %u, -16"),
    ("i32", "%t = xor T %x, %y; %r = add T %t, %z"),
    ("i32", "%t = xor T %x, %y; %r = xor T %t, -1"),
    ("i32", "%t = and T %x, %y; %r = xor T %t, -1"),
    ("i32", "%t = or T %x, %y; %r = xor T %t, -1"),
    ("i32", "%n = xor T %y, -1; %r = or T %x, %n"),
    ("i32", "%n = xor T %x, -1; %t = and T %x, %y; %u = and T %n, %z; %r = or T %t, %u"),
    ("i32", "%n = and T %y, 31; %t = shl T %x, %n; %r = or T %t, %z"),
    ("i32", "%n = and T %z, 31; %t = add T %x, %y; %r = shl T %t, %n"),
    ("i32", "%t = shl T %x, 9; %r = add T %t, %z"),
    ("i32", "%n = and T %y, 31; %t = lshr T %x, %n; %u = ashr T %z, %n; %r = xor T %t, %u"),
    ("i32", "%t = lshr T %x, 5; %r = and T %t, 127"),
    ("i32", "%t = shl T %x, 7; %r = ashr T %t, 20"),
    ("i32", "%t = trunc T %x to i8; %u = sext i8 %t to T; %v = lshr T %y, 16; %r = add T %u, %v"),
    ("i32", "%t = and T %x, 16777215; %u = and T %y, 16777215; %v = mul T %t, %u; %r = add T %v, %z"),
    ("i32", "%t = ashr T %x, 8; %u = ashr T %y, 8; %r = mul T %t, %u"),
    ("i32", "%r = call T @llvm.fshr(T %x, T %y, T %z)"),
    ("i32", "%r = call T @llvm.bswap(T %x)"),
    ("i32", "%r = call T @llvm.bitreverse(T %x)"),
    ("i32", "%t = call T @llvm.ctpop(T %x); %r = add T %t, %y"),
    ("i32", "%t = call T @llvm.smin(T %x, T %y); %r = call T @llvm.umax(T %t, T %z)"),
    ("i32", "%t = call T @llvm.smax(T %x, T %y); %r = call T @llvm.smax(T %t, T %z)"),
    ("i32", "%t = call T @llvm.smax(T %x, T -7); %r = call T @llvm.smin(T %t, T 40)"),
    ("i32", "%r = call T @llvm.uadd.sat(T %x, T %y)"),
    ("i32", "%r = call T @llvm.usub.sat(T %x, T %y)"),
    ("i32", "%r = call T @llvm.sadd.sat(T %x, T %y)"),
    ("i32", "%r = call T @llvm.ssub.sat(T %x, T %y)"),
    ("i32", "%p = icmp slt T %x, %y; %q = icmp uge T %y, %z; %s = xor i1 %p, %q; %r = select i1 %s, T %z, T %d"),
    ("i32", "%p = icmp ne T %x, %y; %t = zext i1 %p to T; %r = sub T %z, %t"),
    ("i32", "%t = call T @llvm.ctlz(T %x, i1 false); %u = call T @llvm.cttz(T %y, i1 false); %r = sub T %t, %u"),
    ("i32", "%t = sub T %x, %y; %r = call T @llvm.abs(T %t, i1 false)"),
    ("i32", "%n = and T %y, 31; %t = shl T 1, %n; %u = add T %t, -1; %m = and T %z, 31; %r = shl T %u, %m"),
    ("i32", "%t = shl T %x, 2; %r = add T %t, %y"),
    ("i32", "%t = and T %x, 64; %p = icmp eq T %t, 0; %r = select i1 %p, T %y, T %z"),
    ("i32", "%t = call T @llvm.umin(T %x, T %y); %r = call T @llvm.umax(T %t, T %z)"),
    ("i32", "%n = or T %y, 1; %r = udiv T %x, %n"),
    ("i64", "%t = call T @llvm.ctlz(T %x, i1 false); %u = call T @llvm.cttz(T %y, i1 false); %r = sub T %t, %u"),
    ("float", "%t = call T @llvm.floor(T %x); %u = call T @llvm.ceil(T %y); %r = fadd T %t, %u"),
    ("float", "%t = call T @llvm.trunc(T %x); %u = call T @llvm.roundeven(T %y); %r = fadd T %t, %u"),
    ("float", "%n = ashr i32 %b, 23; %r = call T @llvm.ldexp(T %x, i32 %n)"),
    ("float", "%t = call { T, i32 } @llvm.frexp(T %x); %r = extractvalue { T, i32 } %t, 0"),
    ("i64", "%r = add T %x, %y"),
    ("i64", "%r = sub T %x, %y"),
    ("i64", "%r = mul T %x, %y"),
    ("i64", "%t = sext i32 %a to T; %u = sext i32 %b to T; %v = mul T %t, %u; %r = add T %v, %y"),
    ("i64", "%n = and T %y, 63; %t = shl T %x, %n; %u = ashr T %x, %n; %v = lshr T %y, %n; %w = xor T %t, %u; %r = or T %w, %v"),
    ("i64", "%t = shl T %x, 40; %r = ashr T %t, 40"),
    ("i64", "%p = icmp sgt T %x, %y; %r = select i1 %p, T %x, T -5"),
    ("i16", "%t = add T %x, %y; %u = mul T %t, %z; %r = sub T 7, %u"),
    ("i16", "%n = and T %y, 15; %t = ashr T %x, %n; %u = shl T %z, %n; %r = call T @llvm.umin(T %t, T %u)"),
    ("i16", "%t = call T @llvm.uadd.sat(T %x, T %y); %r = call T @llvm.ssub.sat(T %t, T %z)"),
    ("i16", "%p = icmp sle T %x, %y; %r = select i1 %p, T %z, T 300"),
    ("<2 x i16>", "%t = add T %x, <i16 -3, i16 -3>; %u = mul T %t, %y; %r = sub T %u, %z"),
    ("<2 x i16>", "%t = shufflevector T %x, T %y, <2 x i32> <i32 1, i32 0>; %r = call T @llvm.smax(T %t, T %z)"),
    ("<2 x i16>", "%r = shufflevector T %x, T %y, <2 x i32> <i32 1, i32 3>"),
    ("<2 x i16>", "%r = shufflevector T %x, T %y, <2 x i32> <i32 0, i32 3>"),
    ("<2 x i16>", "%t = lshr T %x, <i16 3, i16 9>; %r = call T @llvm.uadd.sat(T %t, T %y)"),
    ("float", "%t = fadd T %x, %y; %u = fmul T %t, 0.5; %r = fsub T %u, %z"),
    ("float", "%t = fneg T %x; %u = call T @llvm.fabs(T %y); %r = call T @llvm.fma(T %t, T %u, T %z)"),
    ("float", "%r = call T @llvm.fma(T %x, T 1000.0, T %z)"),
    ("float", "%t = fmul T %x, %y; %u = call T @llvm.maxnum(T %t, T 0.0); %v = call T @llvm.minnum(T %u, T 1.0); %r = fadd T %v, 0.0"),
    ("float", "%t = call T @llvm.minimum(T %x, T %y); %r = call T @llvm.maximum(T %t, T %z)"),
    ("float", "%p = fcmp ult T %x, %y; %q = fcmp one T %y, %z; %t = select i1 %p, T %x, T 4.0; %r = select i1 %q, T %t, T %z"),
    ("float", "%p = call i1 @llvm.is.fpclass(T %x, i32 597); %r = select i1 %p, T %y, T -2.0"),
    ("float", "%r = call T @llvm.copysign(T %x, T %y)"),
    ("float", "%t = sitofp i32 %a to T; %u = uitofp i32 %b to T; %r = fsub T %t, %u"),
    ("float", "%t = lshr i32 %a, 8; %u = trunc i32 %t to i8; %r = uitofp i8 %u to T"),
    ("float", "%t = trunc i32 %a to i16; %h = bitcast i16 %t to half; %u = fpext half %h to T; %r = call T @llvm.fma(T %u, T %y, T %z)"),
    ("double", "%t = fmul T %x, %y; %u = fneg T %t; %r = call T @llvm.fma(T %u, T 4.0, T %x)"),
    ("double", "%p = fcmp oge T %x, %y; %t = fadd T %x, 0x3FC45F306DC9C882; %r = select i1 %p, T %t, T %y"),
    ("double", "%t = fptrunc T %x to float; %r = fpext float %t to T"),
    ("half", "%t = fadd T %x, %y; %u = fmul T %t, -2.0; %r = fsub T %z, %u"),
    ("half", "%r = call T @llvm.fma(T %x, T %y, T 1.0)"),
    ("half", "%t = bitcast i32 %a to float; %r = fptrunc float %t to T"),
    ("<2 x half>", "%t = fneg T %x; %u = fmul T %t, %y; %r = fadd T %u, <half 1.0, half 1.0>"),
    ("<2 x half>", "%t = shufflevector T %x, T %y, <2 x i32> <i32 1, i32 1>; %u = fadd T %t, <half 0.0, half 2.0>; %r = fmul T %u, %z"),
    ("<2 x float>", "%t = fneg T %y; %u = fmul T %x, %t; %r = fadd T %u, <float 1.0, float 1.0>"),
    ("<2 x float>", "%t = shufflevector T %x, T %y, <2 x i32> <i32 1, i32 0>; %r = fadd T %t, <float 4.0, float 0.0>"),
    // A branch with both arms, and a value that meets after it.
    (
        "i32",
        "%p = icmp ult T %x, %y; br i1 %p, label %then, label %else
         then:; %t = mul T %x, %z; %t2 = mul T %t, %t; %t3 = mul T %t2, %d; br label %join
         else:; %u = mul T %y, %d; %u2 = mul T %u, %x; %u3 = mul T %u2, %u; br label %join
         join:; %r = phi T [%t3, %then], [%u3, %else]",
    ),
    // Lanes leave at different times, with a uniform counter and with a value of their own.
    (
        "i32",
        "%n = and T %x, 7; br label %loop
         loop:; %i = phi T [0, %entry], [%j, %loop]; %s = phi T [%y, %entry], [%t, %loop]
         %t = mul T %s, %z; %j = add T %i, 1; %p = icmp ult T %i, %n; br i1 %p, label %loop, label %exit
         exit:; %u = xor T %s, %j; %r = add T %u, %t",
    ),
    // A loop with two exits, inside a branch.
    (
        "i32",
        "%o = icmp sgt T %d, 0; br i1 %o, label %loop, label %exit
         loop:; %i = phi T [0, %entry], [%j, %latch]; %s = phi T [%x, %entry], [%t, %latch]
         %k = and T %s, 3; %p = icmp eq T %k, 0; br i1 %p, label %exit, label %latch
         latch:; %m = mul T %s, %y; %t = add T %m, %z; %j = add T %i, 1
         %q = icmp ult T %j, 6; br i1 %q, label %loop, label %exit
         exit:; %r = phi T [%z, %entry], [%i, %loop], [%t, %latch]",
    ),
];

/// The function takes four words and returns two, so that every type travels the same way.
pub(super) fn define(index: usize, convention: &str, prefix: &str, attribute: &str) -> String {
    let (of, body) = FUNCTIONS[index];
    let bits = match of {
        "i16" | "half" => 16,
        "i64" | "double" | "<2 x float>" => 64,
        _ => 32,
    };
    let argument = |name: &str, low: &str, high: &str| match bits {
        64 => format!(
            "%{name}0 = insertelement <2 x i32> poison, i32 %{low}, i32 0
             %{name}1 = insertelement <2 x i32> %{name}0, i32 %{high}, i32 1
             %{name} = bitcast <2 x i32> %{name}1 to T\n"
        ),
        16 => format!("%{name}0 = trunc i32 %{low} to i16; %{name} = bitcast i16 %{name}0 to T\n"),
        _ => format!("%{name} = bitcast i32 %{low} to T\n"),
    };
    let arguments = match bits {
        64 => argument("x", "a", "b") + &argument("y", "c", "d"),
        _ => argument("x", "a", "") + &argument("y", "b", "") + &argument("z", "c", ""),
    };
    // Which NaN an operation gives is not defined.
    let plain = match of {
        "half" | "float" | "double" => {
            "%nan = fcmp uno T %r, %r; %plain = select i1 %nan, T 3.0, T %r"
        }
        "<2 x half>" | "<2 x float>" => {
            "%nan = fcmp uno T %r, %r; %plain = select <2 x i1> %nan, T zeroinitializer, T %r"
        }
        _ => "%plain = bitcast T %r to T",
    };
    let widen = if bits == 64 { "bitcast" } else { "zext" };
    let text = format!(
        "define {convention} <2 x float> @{prefix}{index}(i32 {attribute} %a, i32 {attribute} %b, i32 {attribute} %c, i32 {attribute} %d) {{
         entry:; {arguments}; {body}; {plain}
         %bits = bitcast T %plain to i{bits}; %wide = {widen} i{bits} %bits to i64
         %words = bitcast i64 %wide to <2 x float>; ret <2 x float> %words
         }}\n"
    );
    text.replace(';', "\n").replace(" T", &format!(" {of}")).replace("(T", &format!("({of}"))
}
