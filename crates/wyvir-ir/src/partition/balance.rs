//! The plan that keeps several cores busy, with as little as possible compiled twice.
//!
//! Groups fill the parts in the order of the call graph. Then each moves to the part that already has
//! most of what it needs, as far as there is room.

use std::cmp::Reverse;

use super::graph::Id;
use super::groups::Groups;
use super::sharing::Sharing;
use super::{Analysis, HOME};

const MAX_PARTS: usize = 64;

/// How often every group gets the chance to move.
const MAX_ROUNDS: u64 = 6;

/// How many steps those rounds may take for each unit of cost, which keeps them below a hundredth of
/// the time that compiling takes.
const STEPS_PER_COST: u64 = 40;

/// How many of a group's needs are followed further, which bounds the time for each.
const MAX_FOLLOWED: usize = 256;

/// What it is worth to keep a function with a caller, where LLVM can see both.
const CALL_AFFINITY: u32 = 12;

struct Group {
    leader: Id,
    cost: u64,
    /// The globals that it defines, copies or calls.
    needs: Vec<Id>,
    part: usize,
}

struct Packing<'a> {
    analysis: &'a Analysis,
    /// The cost that each part may still take on.
    room: Vec<i64>,
    /// For each global and each part, how many of the part's groups need the global.
    demand: Vec<u32>,
}

/// The part of each global that has an owner. `unit` is the cost that makes a second part pay.
pub(super) fn assign(analysis: &Analysis, unit: u64) -> Vec<Option<u32>> {
    let total: u64 =
        analysis.owned().map(|id| u64::from(analysis.forecasts[id as usize].cost)).sum();
    // The work that is repeated grows with the number of parts, so that number grows slowly.
    let count = ((total / unit).isqrt() as usize).clamp(1, MAX_PARTS);
    let mut forest = Groups::new(analysis);
    forest.join_only_users(analysis, total / count as u64);
    let mut groups = collect_groups(analysis, &mut forest);

    let demand = vec![0; analysis.forecasts.len() * count];
    let mut packing = Packing { analysis, room: shares(total, count), demand };
    packing.fill(&mut groups, total / count as u64 / 4);
    packing.room.iter_mut().for_each(|room| *room += (total / count as u64 / 10) as i64);
    let steps: usize = groups.iter().map(|group| group.needs.len() * count).sum();
    for _ in 0..(total * STEPS_PER_COST / steps.max(1) as u64).min(MAX_ROUNDS) {
        groups.iter_mut().for_each(|group| packing.improve(group));
    }

    let mut parts = vec![None; analysis.forecasts.len() + 1];
    groups.iter().for_each(|group| parts[group.leader as usize] = Some(group.part));
    // Parts are numbered as they turn up, which leaves none empty.
    let mut numbers = vec![None; count];
    numbers[parts[forest.home() as usize].unwrap_or(groups.first().map_or(0, |it| it.part))] =
        Some(HOME);
    let mut last = HOME;
    let mut owners = vec![None; analysis.forecasts.len()];
    for id in analysis.owned() {
        owners[id as usize] = parts[forest.leader(id) as usize].map(|part| {
            *numbers[part].get_or_insert_with(|| {
                last += 1;
                last
            })
        });
    }
    owners
}

/// Sizes that fall evenly, so that the small parts, which are compiled last, even out the cores.
fn shares(total: u64, count: usize) -> Vec<i64> {
    let weights = (0..count as u64).rev().map(|rank| if count > 3 { 1 + rank } else { 1 });
    let sum: u64 = weights.clone().sum();
    weights.map(|weight| (total * weight / sum) as i64).collect()
}

fn collect_groups(analysis: &Analysis, forest: &mut Groups) -> Vec<Group> {
    let Analysis { graph, forecasts, .. } = analysis;
    let mut groups: Vec<Group> = Vec::new();
    let mut positions = vec![None; forecasts.len() + 1];
    for id in analysis.owned() {
        let leader = forest.leader(id);
        let position = *positions[leader as usize].get_or_insert_with(|| {
            groups.push(Group { leader, cost: forest.cost(id), needs: Vec::new(), part: 0 });
            groups.len() - 1
        });
        groups[position].needs.push(id);
    }
    let mut last_needed_by = vec![usize::MAX; forecasts.len()];
    for (position, group) in groups.iter_mut().enumerate() {
        group.needs.iter().for_each(|&id| last_needed_by[id as usize] = position);
        let mut pending = group.needs.clone();
        for _ in 0..pending.len() + MAX_FOLLOWED {
            let Some(user) = pending.pop() else { break };
            for edge in graph.edges(user).iter().filter(|edge| analysis.survey[edge.to].is_live) {
                if std::mem::replace(&mut last_needed_by[edge.to as usize], position) != position {
                    group.needs.push(edge.to);
                    pending
                        .extend((edge.calls > 0 && analysis.copies(user, edge)).then_some(edge.to));
                }
            }
        }
    }
    groups
}

impl Packing<'_> {
    /// Places the groups that cost more than `large` where there is most room, and the rest in order.
    fn fill(&mut self, groups: &mut [Group], large: u64) {
        let (mut first, rest): (Vec<_>, Vec<_>) = groups.iter_mut().partition(|it| it.cost > large);
        first.sort_by_key(|group| Reverse(group.cost));
        for group in first {
            let roomiest = (0..self.room.len()).min_by_key(|&part| Reverse(self.room[part]));
            self.place(group, roomiest.unwrap_or(0));
        }
        let mut part = 0;
        for group in rest {
            while self.room[part] < group.cost as i64 / 2 && part + 1 < self.room.len() {
                part += 1;
            }
            self.place(group, part);
        }
    }

    fn demand(&mut self, id: Id) -> &mut [u32] {
        let count = self.room.len();
        &mut self.demand[id as usize * count..][..count]
    }

    fn place(&mut self, group: &mut Group, part: usize) {
        group.part = part;
        self.room[part] -= group.cost as i64;
        group.needs.iter().for_each(|&id| self.demand(id)[part] += 1);
    }

    fn improve(&mut self, group: &mut Group) {
        let old = group.part;
        self.room[old] += group.cost as i64;
        let mut savings = [0u64; MAX_PARTS];
        for &id in &group.needs {
            let forecast = &self.analysis.forecasts[id as usize];
            let worth = match forecast.sharing {
                Sharing::Linked => CALL_AFFINITY,
                _ => forecast.copy_cost,
            };
            let demand = self.demand(id);
            demand[old] -= 1;
            for (saving, &others) in savings.iter_mut().zip(&*demand) {
                // A part that few groups need it in may yet be rid of it.
                *saving += u64::from(worth) * u64::from(others.min(8) + 8 * others.min(1));
            }
        }
        let fits = |&part: &usize| part == old || self.room[part] >= group.cost as i64;
        let best =
            (0..self.room.len()).filter(fits).max_by_key(|&part| (savings[part], part == old));
        self.place(group, best.unwrap_or(old));
    }
}
