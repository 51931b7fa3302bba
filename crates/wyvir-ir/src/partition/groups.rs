//! [`Groups`]: the sets of globals that go to a part as one.

use super::Analysis;
use super::graph::Id;
use super::survey::Few;

/// The size up to which a function joins its only caller however large that has grown, since a call
/// would be a real share of its time.
const ALWAYS_JOINED_SIZE: u32 = 150;

/// A union-find forest over the globals, and one more node for the module's assembly.
pub(super) struct Groups {
    parents: Vec<Id>,
    costs: Vec<u64>,
}

impl Groups {
    /// The groups that correctness demands.
    pub fn new(analysis: &Analysis) -> Self {
        let costs = analysis.forecasts.iter().map(|it| it.cost.into()).chain([0]).collect();
        let mut groups = Self { parents: (0..=analysis.forecasts.len() as Id).collect(), costs };
        analysis.survey.ties.iter().for_each(|&(one, other)| groups.join(one, other));
        analysis.survey.at_home.iter().for_each(|&id| groups.send_home(id));
        groups
    }

    /// The member that stands for the group.
    pub fn leader(&mut self, mut id: Id) -> Id {
        while self.parents[id as usize] != id {
            let grandparent = self.parents[self.parents[id as usize] as usize];
            self.parents[id as usize] = grandparent;
            id = grandparent;
        }
        id
    }

    /// The leader of the group that has the module's assembly.
    pub fn home(&mut self) -> Id {
        self.leader(self.parents.len() as Id - 1)
    }

    pub fn send_home(&mut self, id: Id) {
        let home = self.home();
        self.join(home, id);
    }

    pub fn cost(&mut self, id: Id) -> u64 {
        let leader = self.leader(id);
        self.costs[leader as usize]
    }

    pub fn join(&mut self, one: Id, other: Id) {
        let (one, other) = (self.leader(one), self.leader(other));
        if one != other {
            self.parents[other as usize] = one;
            self.costs[one as usize] += self.costs[other as usize];
        }
    }

    /// Puts what has one user with that user, smallest first, while groups stay below `max_cost`.
    pub fn join_only_users(&mut self, analysis: &Analysis, max_cost: u64) {
        let Analysis { survey, forecasts, .. } = analysis;
        let users = owned_users(analysis);
        let mut owned: Vec<Id> = analysis.owned().filter(|&id| survey[id].is_discardable).collect();
        owned.sort_by_key(|&id| forecasts[id as usize].size);
        for id in owned {
            let Few::One(user) = users[id as usize] else { continue };
            let (used, cost) = (&forecasts[id as usize], self.cost(id));
            // A table of functions gains nothing from having them at hand.
            let is_in_table = used.is_function && !forecasts[user as usize].is_function;
            let is_slight = used.size <= ALWAYS_JOINED_SIZE && cost < max_cost / 16;
            if !is_in_table && (is_slight || cost + self.cost(user) <= max_cost) {
                self.join(user, id);
            }
        }
    }
}

/// The users of each global, where a function that exists only as copies stands for its own users.
fn owned_users(analysis: &Analysis) -> Vec<Few> {
    let mut users = vec![Few::None; analysis.forecasts.len()];
    let mut pending: Vec<_> = analysis.owned().map(|id| (id, Few::One(id))).collect();
    while let Some((id, stands_for)) = pending.pop() {
        for edge in analysis.graph.edges(id).iter().filter(|edge| edge.to != id) {
            let known = &mut users[edge.to as usize];
            if known.union(stands_for) != *known {
                *known = known.union(stands_for);
                if !analysis.forecasts[edge.to as usize].has_owner() {
                    pending.push((edge.to, *known));
                }
            }
        }
    }
    users
}
