//! Drawings: their geometry on random graphs, and their text.

use std::fmt::Write;

use wyvir_ir::graph::{Detail, Drawing, MAX_SVG_LOOP_DEPTH};
use wyvir_ir::text::parse;

fn draw(text: &str, detail: Detail) -> Drawing {
    let module = parse(text).unwrap();
    Drawing::new(&module, module.globals.functions().map(|it| it.0), detail).unwrap()
}

/// A function whose block `bN` goes to the blocks in `graph[N]`.
fn function(graph: &[Vec<usize>]) -> String {
    let mut text = String::from("define void @f(i32 %x) {\n");
    for (block, targets) in graph.iter().enumerate() {
        let case = |(case, to)| format!("i32 {case}, label %b{to} ");
        let cases: String = targets.iter().enumerate().skip(1).map(case).collect();
        _ = match targets.first() {
            Some(to) => writeln!(text, "b{block}: switch i32 %x, label %b{to} [{cases}]"),
            None => writeln!(text, "b{block}: ret void"),
        };
    }
    text + "}"
}

fn numbers(text: &str) -> Vec<i64> {
    text.split(|it: char| !it.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect()
}

/// Left, top, right and bottom.
type Bounds = [i64; 4];

fn overlap(a: Bounds, b: Bounds) -> bool {
    a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3]
}

#[test]
fn edges_lead_from_block_to_block_and_through_none() {
    for seed in 0..300 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let len = rng.usize(2..30);
        let parents = Vec::from_iter((0..len).map(|it| it.saturating_sub(rng.usize(1..6))));
        let targets = |block: usize| {
            let mut to = Vec::from_iter((1..len).filter(|&it| parents[it] == block));
            to.extend((0..rng.usize(0..3)).map(|_| rng.usize(1..len)));
            rng.shuffle(&mut to);
            to
        };
        let graph: Vec<Vec<usize>> = (0..len).map(targets).collect();
        let svg = draw(&function(&graph), Detail::Names).to_svg().unwrap();

        let size = numbers(svg.split("viewBox").nth(1).unwrap().lines().next().unwrap());
        let (mut boxes, mut wires) = (vec![[0; 4]; len], Vec::<Vec<[i64; 2]>>::new());
        for [line, next] in Vec::from_iter(svg.lines()).array_windows() {
            if line.contains(r#"class="block""#) {
                let [x, y, width, height] = numbers(line)[..] else { panic!("{line}") };
                boxes[numbers(next)[2] as usize] = [x, y, x + width, y + height];
            } else if line.contains(r#"class="edge""#) {
                wires.push(numbers(line.split(" d=").nth(1).unwrap()).as_chunks().0.to_vec());
            }
        }
        // A wire goes on from where another meets the frame of a loop, or ends in an arrow.
        let is_within = |bounds: Bounds, x| bounds[0] < x && x < bounds[2];
        let follow = |wire: &Vec<[i64; 2]>| {
            let mut end = *wire.last().unwrap();
            while let Some(next) = wires.iter().find(|next| next[0] == end) {
                end = *next.last().unwrap();
            }
            boxes.iter().position(|&it| is_within(it, end[0]) && it[1] == end[1] + 8).unwrap()
        };
        let runs = wires.iter().flat_map(|wire| {
            let target = follow(wire);
            wire.array_windows().filter(|[from, to]| from[0] == to[0]).map(move |[from, to]| {
                (target, [from[0] - 2, from[1].min(to[1]), from[0] + 2, from[1].max(to[1])])
            })
        });
        let runs = Vec::from_iter(runs);
        for (target, run) in &runs {
            let is_clear = runs.iter().all(|other| other.0 == *target || !overlap(*run, other.1));
            assert!(is_clear, "seed {seed}: edges to different blocks run together");
        }
        for (block, &bounds) in boxes.iter().enumerate() {
            assert!(bounds[2] <= size[2] && bounds[3] <= size[3], "seed {seed}");
            assert_eq!(boxes.iter().filter(|&&other| overlap(bounds, other)).count(), 1);
            for &[[x, y], [to_x, to_y]] in wires.iter().flat_map(|wire| wire.array_windows()) {
                let segment = [x.min(to_x), y.min(to_y), x.max(to_x), y.max(to_y)];
                assert!(!overlap(bounds, segment), "seed {seed}: an edge crosses b{block}");
            }

            let leaving =
                wires.iter().filter(|it| it[0][1] == bounds[3] && is_within(bounds, it[0][0]));
            let (mut drawn, mut expected) =
                (Vec::from_iter(leaving.map(follow)), graph[block].clone());
            drawn.sort_unstable();
            expected.sort_unstable();
            expected.dedup();
            assert_eq!(drawn, expected, "seed {seed}: b{block}");
        }
    }
}

#[test]
fn loops_are_nested_clusters_and_edges_have_labels() {
    let graph = [vec![1], vec![2, 3, 3], vec![2, 1], vec![], vec![3]];
    let dot = draw(&function(&graph), Detail::Names).to_dot();
    let mut depth = 0;
    let mut depths = Vec::new();
    for line in dot.lines() {
        depth += i32::from(line.starts_with("subgraph")) - i32::from(line == "}");
        depths.extend(line.split_once("[label=\"b").map(|(_, rest)| (numbers(rest)[0], depth)));
    }
    depths.sort_unstable();
    assert_eq!(depths, [(0, 1), (1, 2), (2, 3), (3, 1), (4, 1)]);
    assert!(dot.contains(r#"[label="1, 2","#) && dot.contains(r#""b4:\l", style=dashed"#), "{dot}");
}

#[test]
fn names_stay_text() {
    let text = r#"define void @"]]>"() { "</text><script>&lt;\22\5Cl\0A": ret void }"#;
    let drawing = draw(text, Detail::Instructions);
    let svg = drawing.to_svg().unwrap();
    assert!(svg.contains(r#">"&lt;/text&gt;&lt;script&gt;&amp;lt;\22\\l\0A":</text>"#), "{svg}");
    assert!(svg.contains(r#"@"]]&gt;""#));
    let dot = drawing.to_dot();
    assert!(
        dot.contains(r#"[label="\"</text><script>&amp;lt;\\22\\\\l\\0A\":\lret void\l"]"#),
        "{dot}"
    );
}

#[test]
fn loops_nested_too_deep_for_a_picture_still_make_a_graph() {
    let nest = |depth: usize| {
        let last = 2 * depth + 1;
        let targets = |at| if at <= depth { vec![at + 1] } else { vec![at + 1, last - at] };
        draw(&function(&Vec::from_iter((0..last).map(targets).chain([vec![]]))), Detail::Names)
    };
    let svg = nest(MAX_SVG_LOOP_DEPTH).to_svg().unwrap();
    assert_eq!(svg.matches(r#"class="loop""#).count(), MAX_SVG_LOOP_DEPTH);
    let deeper = nest(MAX_SVG_LOOP_DEPTH + 1);
    assert!(
        deeper.to_svg().unwrap_err().to_string().starts_with("`@f` is too large to draw as SVG")
    );
    assert_eq!(deeper.to_dot().matches("subgraph").count(), MAX_SVG_LOOP_DEPTH + 2);
}
