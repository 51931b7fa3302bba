use wyvir_target::{Arch, SubtargetError, SubtargetInfo};

const X86_64: &str = "x86_64-unknown-linux-gnu";

#[test]
fn features_are_llvms() {
    let mut wrong = Vec::new();
    for (case, answer) in super::cases(include_str!("subtargets.txt")) {
        let [triple, cpu, features] = case.split('\t').collect::<Vec<_>>().try_into().unwrap();
        let info = SubtargetInfo::new(triple, cpu, features).unwrap();
        assert_eq!(answer.len(), info.known_features().len().div_ceil(4), "{case}");
        let mut differences = Vec::new();
        for (group, digit) in info.known_features().chunks(4).zip(answer.chars()) {
            for (bit, feature) in group.iter().rev().enumerate() {
                let on = digit.to_digit(16).unwrap() >> bit & 1 == 1;
                if info.has_feature(feature.name()).unwrap() != on {
                    differences.push(format!("{}{}", if on { '+' } else { '-' }, feature.name()));
                }
            }
        }
        if !differences.is_empty() {
            wrong.push(format!("{case}: LLVM has {}", differences.join(",")));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_later_setting_overrides_an_earlier_one() {
    let has = |features, query| SubtargetInfo::new(X86_64, "", features)?.has_features(query);
    assert_eq!(has("+avx2,-avx", "-avx2,-avx,+sse4.2"), Ok(true));
    assert_eq!(has("-avx,,+avx2,", "+avx2,+avx"), Ok(true));
    assert_eq!(has("+avx2", "+avx2,+fma"), Ok(false));
    // A false answer does not hide a later mistake.
    assert!(has("", "+avx2,+nonsense").is_err());
}

#[test]
fn a_function_falls_back_on_the_machine() {
    let machine = SubtargetInfo::new(X86_64, "haswell", "+sha").unwrap();
    let has = |cpu, features, query| machine.for_function(cpu, features)?.has_features(query);
    assert_eq!(has(None, None, "+avx2,+sha"), Ok(true));
    assert_eq!(has(Some("core2"), None, "-avx2,+sha"), Ok(true));
    assert_eq!(has(None, Some(""), "+avx2,-sha"), Ok(true));
}

#[test]
fn the_tables_describe_features_and_cpus() {
    let info = SubtargetInfo::new("wasm32", "mvp", "+simd128").unwrap();
    let enabled: Vec<_> = info.enabled_features().map(|f| (f.name(), f.description())).collect();
    assert_eq!(enabled, [("simd128", "Enable 128-bit SIMD")]);
    assert!(info.known_cpus().iter().any(|cpu| cpu.features().any(|name| name == "simd128")));
}

#[test]
fn mistakes_name_the_nearest() {
    let message =
        |triple, cpu, features| SubtargetInfo::new(triple, cpu, features).unwrap_err().to_string();
    assert_eq!(message("x8664", "", ""), "unknown architecture `x8664`; did you mean `x86_64`?");
    assert_eq!(
        message(X86_64, "Skylak", ""),
        "unknown CPU `Skylak` for x86_64; did you mean `skylake`?"
    );
    assert_eq!(message(X86_64, "help", ""), "unknown CPU `help` for x86_64");
    assert_eq!(
        message(X86_64, "", "+sse4_2"),
        "unknown feature `sse4_2` for x86_64; did you mean `sse4.2`?"
    );
    assert!(message(X86_64, "", "avx").contains("must start with `+`"));
    assert_eq!(
        SubtargetInfo::new("spir", "", "").unwrap_err(),
        SubtargetError::NoBackend(Arch::Spir)
    );
}
