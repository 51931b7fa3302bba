//! The cases in the text files beside this one, which blank lines separate.
//!
//! A case starts with the finding that it must give. Each `(: wrong | right :)` in it makes it two
//! modules. Indented lines at its start are the body of a function, and `!90` is a compile unit.

const FILES: [&str; 4] = [
    include_str!("instructions.txt"),
    include_str!("intrinsics.txt"),
    include_str!("globals.txt"),
    include_str!("metadata.txt"),
];

const HEADER: &str = "define void @f(i32 %i, i64 %l, i1 %c, ptr %p, float %x, <4 x i32> %v) \
    personality ptr null {\nentry:\n";

const COMPILE_UNIT: &str = r#"
!llvm.dbg.cu = !{!90}
!llvm.module.flags = !{!92}
!90 = distinct !DICompileUnit(language: DW_LANG_C, file: !91)
!91 = !DIFile(filename: "a.c", directory: "")
!92 = !{i32 2, !"Debug Info Version", i32 3}
"#;

pub struct Case {
    pub is_error: bool,
    pub message: &'static str,
    pub wrong: String,
    pub right: String,
}

pub fn all() -> impl Iterator<Item = Case> {
    FILES.iter().flat_map(|file| file.split("\n\n")).map(|case| {
        let (finding, text) = case.split_once('\n').unwrap();
        let (severity, message) = finding.split_once(": ").unwrap();
        let [wrong, right] = [0, 1].map(|choice| complete(&choose(text, choice)));
        Case { is_error: severity == "error", message, wrong, right }
    })
}

fn choose(text: &str, choice: usize) -> String {
    let mut parts = text.split("(:");
    let start = parts.next().unwrap().to_owned();
    parts.fold(start, |text, part| {
        let (choices, rest) = part.split_once(":)").unwrap();
        text + choices.split('|').nth(choice).unwrap().trim() + rest
    })
}

fn complete(text: &str) -> String {
    let lines = text.split_inclusive('\n');
    let (body, rest) =
        text.split_at(lines.take_while(|it| it.starts_with(' ')).map(str::len).sum());
    let function =
        if body.is_empty() { String::new() } else { format!("{HEADER}{body}\n  ret void\n}}\n") };
    function + rest + if text.contains("!90") { COMPILE_UNIT } else { "" }
}
