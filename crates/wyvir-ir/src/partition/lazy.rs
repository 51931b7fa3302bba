//! The plan that compiles each function when it is first called.

use super::groups::Groups;
use super::sharing::Sharing;
use super::survey::Few;
use super::{Analysis, HOME};

/// The part of each global that has an owner: [`HOME`] for all that is not a function, unless only
/// one function can see it, and one part for each other group.
pub(super) fn assign(analysis: &Analysis) -> Vec<Option<u32>> {
    let Analysis { survey, forecasts, .. } = analysis;
    let mut groups = Groups::new(analysis);
    let data = analysis.owned().filter(|&id| !forecasts[id as usize].is_function);
    for id in data {
        let is_uncopied_function = |user: u32| {
            let forecast = &forecasts[user as usize];
            forecast.is_function && forecast.sharing == Sharing::Linked
        };
        match survey[id].users {
            Few::One(user)
                if survey[id].is_local
                    && survey[id].is_discardable
                    && is_uncopied_function(user)
                    && (!survey[id].is_tied || groups.leader(user) == groups.leader(id)) =>
            {
                groups.join(user, id);
            }
            _ => groups.send_home(id),
        }
    }

    let mut parts = vec![None; forecasts.len() + 1];
    parts[groups.home() as usize] = Some(HOME);
    let mut owners = vec![None; forecasts.len()];
    let mut last = HOME;
    for id in analysis.owned() {
        owners[id as usize] = Some(*parts[groups.leader(id) as usize].get_or_insert_with(|| {
            last += 1;
            last
        }));
    }
    owners
}
