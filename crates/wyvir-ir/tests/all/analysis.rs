//! The analyses against their definitions, on random graphs and on huge ones.

use std::sync::Arc;

use wyvir_ir::analysis::{CallGraph, Cfg, Dominators, Loops, PostDominators};
use wyvir_ir::global::{Function, GlobalData, GlobalKind};
use wyvir_ir::instruction::{CallSite, Op};
use wyvir_ir::types::FunctionType;
use wyvir_ir::{Block, Body, Func, Instruction, Module, Type, Value};

/// The successors of each node.
type Graph = Vec<Vec<usize>>;

fn random_graphs() -> impl Iterator<Item = Graph> {
    (0..600).map(|seed| {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (len, most) = (rng.usize(1..16), rng.usize(1..4));
        let targets = |node: usize| {
            // Mostly near, which makes long chains and deep nests.
            let reach = if rng.bool() { 2 } else { len };
            let count = rng.usize(0..=most).max(rng.usize(0..=most));
            let range = node.saturating_sub(reach)..len.min(node + reach + 1);
            (0..count).map(|_| rng.usize(range.clone())).collect()
        };
        (0..len).map(targets).collect()
    })
}

fn body_of(graph: &Graph) -> (Body, Vec<Block>) {
    let mut body = Body::new(&[]);
    let blocks: Vec<Block> = graph.iter().map(|_| body.add_block()).collect();
    for (&block, targets) in blocks.iter().zip(graph) {
        let targets: Vec<Value> = targets.iter().map(|&it| blocks[it].into()).collect();
        body.push(block, Instruction::new(Op::IndirectBr, Type::Void, &targets));
    }
    (body, blocks)
}

/// The nodes that `start` reaches without touching `avoided`.
fn reach(graph: &Graph, start: usize, avoided: Option<usize>) -> Vec<bool> {
    let (mut seen, mut pending) = (vec![false; graph.len()], vec![start]);
    while let Some(node) = pending.pop() {
        if Some(node) != avoided && !std::mem::replace(&mut seen[node], true) {
            pending.extend(&graph[node]);
        }
    }
    seen
}

fn pairs(graph: &Graph) -> impl Iterator<Item = (usize, usize)> {
    (0..graph.len()).flat_map(|a| (0..graph.len()).map(move |b| (a, b)))
}

/// Of `nodes`, which are a chain under `is_above`, the lowest.
fn nearest(nodes: &[Block], is_above: impl Fn(Block, Block) -> bool) -> Option<Block> {
    nodes.iter().copied().find(|&low| nodes.iter().all(|&high| is_above(high, low)))
}

#[test]
fn the_graph_has_every_edge_and_orders_what_is_reachable() {
    for graph in random_graphs() {
        let (body, blocks) = body_of(&graph);
        let cfg = Cfg::new(&body);
        let reachable = reach(&graph, 0, None);
        for (a, b) in pairs(&graph) {
            let edges = graph[a].iter().filter(|&&it| it == b).count();
            let count = |list: &[Block], node| list.iter().filter(|it| it.index() == node).count();
            assert_eq!(count(cfg.successors(blocks[a]), b), edges);
            assert_eq!(count(cfg.predecessors(blocks[b]), a), edges);
            assert_eq!(count(cfg.reverse_post_order(), a), usize::from(reachable[a]));
            if edges > 0 && reachable[a] && !reach(&graph, b, None)[a] {
                assert!(cfg.position(blocks[a]) < cfg.position(blocks[b]), "{graph:?}");
            }
        }
    }
}

#[test]
fn a_dominator_is_on_every_path_from_the_entry() {
    for graph in random_graphs() {
        let (body, blocks) = body_of(&graph);
        let cfg = Cfg::new(&body);
        let tree = Dominators::new(&cfg);
        let above = |test: &dyn Fn(Block) -> bool| {
            let all: Vec<Block> = blocks.iter().copied().filter(|&it| test(it)).collect();
            nearest(&all, |high, low| tree.dominates(high, low))
        };
        for (a, b) in pairs(&graph) {
            let (one, other) = (blocks[a], blocks[b]);
            assert_eq!(tree.dominates(one, other), !reach(&graph, 0, Some(a))[b], "{graph:?}");
            assert_eq!(
                tree.children(one).any(|it| it == other),
                tree.immediate(other) == Some(one)
            );
            if cfg.is_reachable(one) && cfg.is_reachable(other) {
                assert_eq!(tree.immediate(one), above(&|it| tree.strictly_dominates(it, one)));
                let common = above(&|it| tree.dominates(it, one) && tree.dominates(it, other));
                assert_eq!(tree.common(one, other), common);
            }
            if let Some(edge) = graph[a].iter().position(|&it| it == b) {
                let mut cut = graph.clone();
                cut[a].remove(edge);
                let still = reach(&cut, 0, None);
                for &block in cfg.reverse_post_order() {
                    let dominated = tree.edge_dominates(&cfg, (one, other), block);
                    assert_eq!(dominated, !still[block.index()], "{graph:?} {a} {b} {block:?}");
                }
            }
        }
    }
}

#[test]
fn a_post_dominator_is_on_every_path_to_an_exit() {
    for graph in random_graphs() {
        let (body, blocks) = body_of(&graph);
        let tree = PostDominators::new(&Cfg::new(&body));
        let exits_from = |start, avoided| {
            let seen = reach(&graph, start, avoided);
            tree.exits().iter().filter(|exit| seen[exit.index()]).count()
        };
        assert!(tree.exits().iter().all(|exit| exits_from(exit.index(), None) == 1));
        for (a, b) in pairs(&graph) {
            assert_ne!(exits_from(b, None), 0);
            let expected = exits_from(b, Some(a)) == 0;
            assert_eq!(tree.post_dominates(blocks[a], blocks[b]), expected, "{graph:?}");
        }
        for &block in &blocks {
            let mut above = blocks.clone();
            above.retain(|&it| it != block && tree.post_dominates(it, block));
            assert_eq!(tree.immediate(block), nearest(&above, |a, b| tree.post_dominates(a, b)));
        }
    }
}

#[test]
fn a_loop_is_what_reaches_a_latch_without_passing_the_header() {
    let mut deepest = 0;
    for graph in random_graphs() {
        let (body, blocks) = body_of(&graph);
        let cfg = Cfg::new(&body);
        let tree = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &tree);
        for &header in cfg.reverse_post_order() {
            let mut latches = cfg.predecessors(header).to_vec();
            latches.retain(|&it| cfg.is_reachable(it) && tree.dominates(header, it));
            let found = loops.iter().find(|it| it.header() == header);
            assert_eq!(found.is_some(), !latches.is_empty(), "{graph:?}");
            let Some(found) = found else { continue };
            let mut expected = blocks.clone();
            expected.retain(|&block| {
                let seen = reach(&graph, block.index(), Some(header.index()));
                block == header
                    || cfg.is_reachable(block) && latches.iter().any(|latch| seen[latch.index()])
            });
            let mut members = found.blocks().to_vec();
            members.sort();
            assert_eq!(members, expected, "{graph:?}");
            assert!(blocks.iter().all(|it| found.contains(*it) == expected.contains(it)));
            assert_eq!(found.latches(&cfg).collect::<Vec<_>>(), latches);
            let targets = expected.iter().flat_map(|&it| cfg.successors(it));
            assert_eq!(
                found.exits(&cfg).count(),
                targets.filter(|it| !members.contains(it)).count()
            );
            let siblings: Vec<_> = match found.parent() {
                Some(parent) => parent.children().collect(),
                None => loops.outermost().collect(),
            };
            assert!(
                siblings.contains(&found) && siblings.iter().all(|it| it.depth() == found.depth())
            );
        }
        for &block in &blocks {
            assert_eq!(
                loops.depth(block),
                loops.iter().filter(|it| it.contains(block)).count() as u32
            );
            deepest = deepest.max(loops.depth(block));
        }
    }
    assert!(deepest >= 4, "the graphs are too tame");
}

#[test]
fn a_preheader_is_the_only_way_in_and_goes_nowhere_else() {
    let preheader = |graph: Graph| {
        let cfg = Cfg::new(&body_of(&graph).0);
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        loops.iter().next().unwrap().preheader(&cfg).map(Block::index)
    };
    assert_eq!(preheader(vec![vec![1], vec![1, 2], vec![]]), Some(0));
    assert_eq!(preheader(vec![vec![1, 2], vec![1, 2], vec![]]), None);
    assert_eq!(preheader(vec![vec![1, 2], vec![3], vec![3], vec![3]]), None);
}

/// Each shape makes some simpler algorithm quadratic, or a recursive one overflow its stack.
#[test]
fn huge_graphs_of_awkward_shapes_are_analysed() {
    const LEN: usize = 100_000;
    const LAST: usize = LEN - 1;
    type Shape = fn(usize) -> Vec<usize>;
    let shapes: [(Shape, usize, u32); 5] = [
        (|at| vec![at + 1, LAST], 0, 0),
        (|at| vec![at + 1, 1], LAST - 1, 1),
        (|at| if at < LEN / 2 { vec![at + 1] } else { vec![at + 1, LAST - at] }, LAST - 1, 49_999),
        (|at| if at == 0 { (1..LEN).collect() } else { vec![at + 1, at - 1] }, 0, 1),
        (|at| if at == 0 || at == LEN / 2 { (at + 1..LEN).collect() } else { vec![at + 1] }, 0, 0),
    ];
    for (shape, last_dominator, middle_depth) in shapes {
        let (body, blocks) = body_of(&(0..LAST).map(shape).chain([vec![]]).collect());
        let cfg = Cfg::new(&body);
        let tree = Dominators::new(&cfg);
        assert_eq!(tree.immediate(blocks[LAST]), Some(blocks[last_dominator]));
        assert_eq!(Loops::new(&cfg, &tree).depth(blocks[LEN / 2]), middle_depth);
        assert!(PostDominators::new(&cfg).post_dominates(blocks[LAST], blocks[0]));
    }
}

#[test]
fn broken_edges_are_left_out_and_foreign_blocks_are_related_to_nothing() {
    let graph = vec![vec![1, 2, 3], vec![], vec![], vec![3]];
    let (mut body, blocks) = body_of(&graph);
    let foreign = body_of(&graph).1[3];
    body.erase_block(blocks[1]).unwrap();
    body.detach_block(blocks[2]);
    body.push_operands(body.terminator(blocks[0]).unwrap(), &[foreign.into()]);
    let unfinished = body.add_block();

    let cfg = Cfg::new(&body);
    assert_eq!(cfg.successors(blocks[0]), [blocks[3]]);
    assert!(cfg.contains(unfinished) && !cfg.contains(blocks[2]) && !cfg.contains(foreign));
    assert_eq!(cfg.predecessors(foreign), []);
    let tree = Dominators::new(&cfg);
    assert!(tree.dominates(blocks[0], blocks[3]) && !tree.dominates(blocks[0], foreign));
    assert_eq!([blocks[3], foreign].map(|it| Loops::new(&cfg, &tree).depth(it)), [1, 0]);

    let empty = Cfg::new(&Body::new(&[]));
    assert_eq!(Loops::new(&empty, &Dominators::new(&empty)).iter().len(), 0);
    assert_eq!(PostDominators::new(&empty).exits(), []);
}

fn add_function(module: &mut Module) -> Func {
    let function = Function::new(FunctionType::new(Type::Void, [Type::PTR], false));
    let global = module.globals.add(GlobalData::new("f", function));
    module.globals.as_func(global).unwrap()
}

fn add_call(module: &mut Module, caller: Func, callee: Value) {
    let site = Arc::new(CallSite::new(module[caller].signature().clone()));
    let body = &mut module[caller].body;
    let block = body.add_block();
    body.push(block, Instruction::new(Op::Call(site), Type::Void, &[callee]));
}

#[test]
fn the_call_graph_groups_functions_that_reach_each_other() {
    for graph in random_graphs() {
        let mut module = Module::new("calls");
        let funcs: Vec<Func> = graph.iter().map(|_| add_function(&mut module)).collect();
        for (&caller, callees) in funcs.iter().zip(&graph) {
            callees.iter().for_each(|&it| add_call(&mut module, caller, funcs[it].into()));
        }
        let calls = CallGraph::new(&module);
        let group =
            |node: usize| calls.bottom_up().position(|it| it.contains(&funcs[node])).unwrap();
        for (a, b) in pairs(&graph) {
            let count = |list: &[Func], node| list.iter().filter(|it| it.index() == node).count();
            assert_eq!(count(calls.callees(funcs[a]), b), usize::from(graph[a].contains(&b)));
            assert_eq!(count(calls.callers(funcs[b]), a), usize::from(graph[a].contains(&b)));
            let (down, up) = (reach(&graph, a, None)[b], reach(&graph, b, None)[a]);
            assert_eq!(group(a) == group(b), down && up, "{graph:?}");
            assert!(!down || group(b) <= group(a));
            let recursive = graph[a].iter().any(|&it| reach(&graph, it, None)[a]);
            assert_eq!(calls.is_recursive(funcs[a]), recursive);
        }
    }
}

#[test]
fn calls_go_through_aliases_but_not_through_pointers() {
    let mut module = Module::new("calls");
    let [target, direct, indirect, circular] = [(); 4].map(|()| add_function(&mut module));
    let alias = |aliasee: Value| GlobalKind::Alias { ty: Type::I8, aliasee };
    let near = module.globals.add(GlobalData::new("near", alias(target.into())));
    let far = module.globals.add(GlobalData::new("far", alias(near.into())));
    let cycle = module.globals.add(GlobalData::new("cycle", alias(near.into())));
    module[cycle].kind = alias(cycle.into());
    let pointer = module[indirect].body.arg(0).unwrap();
    add_call(&mut module, direct, far.into());
    add_call(&mut module, indirect, pointer.into());
    add_call(&mut module, circular, cycle.into());

    let calls = CallGraph::new(&module);
    assert_eq!(calls.callers(target), [direct]);
    assert_eq!(
        [direct, indirect, circular].map(|it| calls.calls_indirectly(it)),
        [false, true, true]
    );
}
