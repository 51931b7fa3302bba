//! Records each target's data layout, LLVM's verdicts on layout strings and its upgrades of old
//! ones, and the sizes that it gives types.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use fastrand::Rng;

use super::{Oracle, pick, random, subtargets, write};

const RANDOM_LAYOUTS: usize = 500;
const RANDOM_TYPES: usize = 600;

/// Specifications on either side of each rule.
const SPECIFICATIONS: &str = "e E ee E1 x - m m: m:e m:l m:o m:m m:x m:w m:a m:z m:ee me s s0:64:64 \
    S S0 S8 S12 S24 S128 S32768 S65536 S+8 P P1 P16777215 P16777216 Px A5 A G1 G-1 F Fi Fi0 Fi8 Fn32 \
    Fn24 Fx8 n n0 n8 n8:16:32:64 n8: n8::16 n200 n16777216 ni ni: ni:0 ni:1 ni:1:7 ni1 ni:1: \
    ni:16777216 a a: a:0 a:8 a:0:0 a:0:32 a:32:16 a0:0:64 a00:16 a1:8 a:8:8:8 a:24 a:64 i i8 i8:8 \
    i8:16 i8:8:32 i0:8 i1:8:32 i16:0 i32:64:32 i64:64 i64:32:64:64 i128:128 i24:64 i64:12 i064:064 \
    i16777215:8 i16777216:8 f16:32 f32:16:64 f64:32:64 f80:32 f80:128 f128:64 f0:8 f:8 v16:16 v24:32 \
    v64:32:64 v96:128 v128:64:128 v256:32 v8:0 p p: p:32 p:0:32 p:32:0 p:16:8 p:32:32 p:20:32 \
    p:32:32:64 p:64:64:32 p:64:64:64:32 p:32:32:32:64 p:32:32:32:0 p:32:32:32:32:32 p0:32:32 \
    p1:32:32 p7:160:256:256:32 p16777216:32:32 px:32:32 pu:64:64 pe:64:64 pu0:64:64 pu1:64:64 \
    pe1:128:128 pue7:64:64 peu7:64:64 puu1:64:64 p1u:64:64 p1(global):64:64 p(flat):32:32 \
    p7(global):32:32 pu7(far_2):32:32 p1():64:64 p1(P):64:64 p1(G):64:64 p1(A):64:64 p1(B):64:64 \
    p1(a.b):64:64 p1(1a):64:64 p1(ab:64:64 p1(a)b:64:64 p1ab):64:64 pz1:64:64 po1:64:64 ve é pé:8:8 \
    p1(far):64:64-p7(far):64:64 p1(far):64:64-p1(far):32:32 p1(far):64:64-p1:64:64-p7(far):64:64";

const SCALARS: &str = "i1 i7 i8 i16 i24 i32 i48 i64 i65 i128 i256 half bfloat float double \
    x86_fp80 fp128 ppc_fp128 ptr";

const SPECIAL_TYPES: &[&str] = &[
    "label",
    "token",
    "metadata",
    "x86_amx",
    "i8388608",
    "{}",
    "<{}>",
    "[0 x i64]",
    "{ i8, [0 x i64], {}, i8 }",
    "<vscale x 1 x i1>",
    "<vscale x 3 x i32>",
    "[2 x <vscale x 4 x i32>]",
    "{ <vscale x 4 x i32>, <vscale x 4 x i32> }",
    "{ <vscale x 1 x i8>, <vscale x 4 x i32> }",
    "{ i32, <vscale x 4 x i32> }",
    "{ <vscale x 4 x i32>, i32 }",
    "{ [2 x <vscale x 4 x i32>] }",
    "[2 x { <vscale x 4 x i32> }]",
    "<{ <vscale x 3 x i8>, <vscale x 3 x i8> }>",
    "{ { <vscale x 2 x i8>, <vscale x 2 x i8> } }",
    r#"target("unknown")"#,
    r#"target("spirv.Image", i32, 1)"#,
    r#"target("spirv.SignedImage", i32, 1)"#,
    r#"target("spirv.Event")"#,
    r#"target("spirv.Type", 7, 12, 4)"#,
    r#"target("spirv.Type", 7, 0, 0)"#,
    r#"target("spirv.Type", 7, 10, 3)"#,
    r#"target("spirv.Type", 7, 64, 64)"#,
    r#"target("spirv.IntegralConstant", i32, 1)"#,
    r#"target("spirv.Literal", 1)"#,
    r#"target("spirv.Padding", 5)"#,
    r#"target("dx.RawBuffer", i8, 0, 0)"#,
    r#"target("dx.Padding", 5)"#,
    r#"target("aarch64.svcount")"#,
    r#"target("riscv.vector.tuple", <vscale x 2 x i8>, 3)"#,
    r#"target("riscv.vector.tuple", <vscale x 16 x i8>, 4)"#,
    r#"target("amdgcn.named.barrier", 0)"#,
    r#"target("llvm.test.vectorelement")"#,
    r#"{ i8, target("spirv.Event") }"#,
    r#"{ i8, target("unknown") }"#,
    r#"{ target("aarch64.svcount"), target("aarch64.svcount") }"#,
];

const OLD_LAYOUTS: &[&str] = &[
    "spir\te",
    "spir64\t",
    "amdgcn\te-p:64:64-ni:7",
    "amdgcn\te-p8:128:128-G1-ni:7:8",
    "riscv64\te-m:e-p:64:64-i64:64-i128:128-n64-S128",
    "loongarch64\te-m:e-p:64:64-i64:64-i128:128-n64-S128",
    "mips64\tE-m:m-p:32:32-i64:64-n32-S64",
    "i686-pc-windows-msvc\te-m:x-p:32:32-i64:64-f80:32-n8:16:32-a:0:32-S32",
    "x86_64-pc-linux-gnu\te-m:e-i64:64-f80:128-n8:16:32:64-S128",
    "x86_64-pc-linux-gnu\te-p:64:64:64-i1:8:8-i64:64:64-f32:32:32-v64:64:64-a0:0:64-s0:64:64-n8:16",
    "x86_64-pc-linux-gnu\te-f80:128-i64:64",
    "x86_64-pc-linux-gnu\te-m:e-p:32:32",
    "x86_64-pc-linux-gnu\te-m:e-p:32:32:32-S128",
    "x86_64-pc-linux-gnu\te-m:e",
];

/// What can change an architecture's layout.
const PLATFORMS: &str = "pc-linux-gnu pc-linux-gnux32 pc-linux-gnu_ilp32 pc-linux-gnuabin32 \
    pc-linux-musl apple-ios apple-ios-eabi apple-none-macho pc-windows pc-windows-gnu \
    pc-windows-elf pc-uefi pc-netbsd pc-netbsd-eabihf pc-freebsd12 pc-freebsd pc-openbsd ibm-aix \
    ibm-zos scei-lv2 pc-elfiamcu pc-emscripten amd-amdhsa intel";

pub fn generate(oracle: &Oracle) -> Result<()> {
    let targets = targets(oracle)?;
    let lines = targets.iter().map(|(layout, all)| format!("{layout} => {}\n", all.join(" ")));
    write("crates/wyvir-target/tests/llvm/layouts.txt", &lines.collect::<String>())?;
    write("crates/wyvir-ir/tests/all/layout/upgrades.txt", &upgrades(oracle, &targets)?)?;

    let real: Vec<String> = [String::new()].into_iter().chain(targets.into_keys()).collect();
    let mut rng = random();
    let specifications: Vec<&str> = SPECIFICATIONS.split(' ').collect();
    let single: Vec<String> = specifications.iter().map(|text| text.to_string()).collect();
    let single_record = oracle.record(&[], "layout", &single)?;
    let valid = well_formed(&single_record);
    let mut layouts = real.clone();
    for index in 0..RANDOM_LAYOUTS {
        layouts.push(match index % 2 {
            0 => (0..rng.usize(2..9)).map(|_| pick(&mut rng, &valid)).collect::<Vec<_>>().join("-"),
            _ => mutate(&real[rng.usize(..real.len())], &mut rng),
        });
    }
    let record = oracle.record(&[], "layout", &layouts)?;
    write("crates/wyvir-ir/tests/all/layout/strings.txt", &format!("{single_record}{record}"))?;

    let layouts = well_formed(&record);
    let mut cases: Vec<String> = SPECIAL_TYPES.iter().map(|ty| format!("p:32:32\t{ty}")).collect();
    for _ in 0..RANDOM_TYPES {
        cases.push(format!("{}\t{}", pick(&mut rng, &layouts), random_type(3, &mut rng)));
    }
    write("crates/wyvir-ir/tests/all/layout/types.txt", &oracle.record(&[], "type", &cases)?)
}

/// Every layout that LLVM computes, with triples that have it.
fn targets(oracle: &Oracle) -> Result<BTreeMap<String, Vec<String>>> {
    let usual = subtargets::TABLES.iter().flat_map(|table| table.2.split(' '));
    let more = "arc dxil aarch64_32 armv7k mips64el powerpcle";
    let architectures: BTreeSet<&str> =
        usual.filter_map(|triple| triple.split('-').next()).chain(more.split(' ')).collect();
    let triples: Vec<String> = (architectures.iter())
        .flat_map(|arch| PLATFORMS.split(' ').map(move |platform| format!("{arch}-{platform}")))
        .collect();
    let questions: Vec<_> = triples.iter().map(|triple| format!("layout-of\t{triple}")).collect();
    let mut targets = BTreeMap::<_, Vec<_>>::new();
    for (layout, triple) in oracle.ask(&questions)?.into_iter().zip(triples) {
        targets.entry(layout).or_default().push(triple);
    }
    Ok(targets)
}

/// Old layouts are today's with parts left out or in an earlier spelling.
fn upgrades(oracle: &Oracle, targets: &BTreeMap<String, Vec<String>>) -> Result<String> {
    let mut rng = random();
    let mut cases = Vec::new();
    for (layout, triples) in targets {
        for age in [0, 2, 4, 8] {
            let parts = layout.split('-').filter_map(|part| match part {
                _ if rng.u8(..8) >= age => Some(part),
                "n32:64" if age < 8 => Some("n64"),
                "f80:128" if age < 8 => Some("f80:32"),
                "p8:128:128:128:48" if age < 8 => Some("p8:128:128"),
                "ni:7:8:9" if age < 8 => Some("ni:7:8"),
                _ => None,
            });
            let old = parts.collect::<Vec<_>>().join("-");
            cases.push(format!("{}\t{old}", triples[rng.usize(..triples.len())]));
        }
    }
    cases.extend(OLD_LAYOUTS.iter().map(|case| case.to_string()));
    oracle.record(&[], "upgrade", &cases)
}

fn well_formed(record: &str) -> Vec<&str> {
    let verdicts = record.lines().filter_map(|line| line.split_once(" => "));
    verdicts.filter(|&(_, answer)| answer != "malformed").map(|(layout, _)| layout).collect()
}

/// Inserts, removes or replaces one character.
fn mutate(layout: &str, rng: &mut Rng) -> String {
    let start = rng.usize(..=layout.len());
    let end = layout.len().min(start + rng.usize(..2));
    let filler = pick(rng, &["", "", "0", "1", "6", "8", ":", "-", "p", "i", "n", "u", " "]);
    format!("{}{filler}{}", &layout[..start], &layout[end..])
}

fn random_type(depth: u32, rng: &mut Rng) -> String {
    let scalars: Vec<&str> =
        SCALARS.split(' ').chain(["ptr addrspace(1)", "ptr addrspace(7)"]).collect();
    match rng.u8(..if depth == 0 { 3 } else { 6 }) {
        0 | 1 => pick(rng, &scalars).into(),
        2 => format!("<{} x {}>", pick(rng, &[1, 2, 3, 4, 8, 17]), pick(rng, &scalars)),
        3 => format!("[{} x {}]", rng.u8(..6), random_type(depth - 1, rng)),
        _ => {
            let fields: Vec<_> = (0..rng.u8(..5)).map(|_| random_type(depth - 1, rng)).collect();
            let body = format!("{{{}}}", fields.join(", "));
            if rng.u8(..4) == 0 { format!("<{body}>") } else { body }
        }
    }
}
