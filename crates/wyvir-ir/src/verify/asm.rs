//! Inline assembly: whether its constraints agree with its signature and its call.

use bstr::ByteSlice;

use super::Check;
use crate::Type;
use crate::attr::AttrKind;
use crate::constant::InlineAsm;
use crate::instruction::Call;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Output,
    Input,
    Clobber,
    Label,
}

struct Constraint {
    role: Role,
    indirect: bool,
    /// The input that shares this output's place, for each alternative that has one.
    tied: Vec<(usize, usize)>,
}

impl Constraint {
    fn has_argument(&self) -> bool {
        self.role == Role::Input || (self.role == Role::Output && self.indirect)
    }
}

/// Checks a call of `asm`, which has `labels` indirect destinations.
pub(super) fn check_call(asm: &InlineAsm, call: &Call<'_>, labels: usize) -> Check {
    let signature = &asm.signature;
    ensure!(
        *signature == call.site.signature,
        "this assembly is called with another signature than its own"
    );
    ensure!(!signature.variadic, "inline assembly cannot be variadic");
    let mut all = Vec::new();
    for text in asm.constraints.split_str(",").filter(|_| !asm.constraints.is_empty()) {
        let Some(constraint) = parse(text, &mut all) else {
            fail!("`{}` is not a valid assembly constraint", text.as_bstr());
        };
        all.push(constraint);
    }

    let rank = |it: &Constraint| match it.role {
        Role::Output => 0,
        Role::Input | Role::Label => 1,
        Role::Clobber => 2,
    };
    let ordered = all.iter().map(rank).is_sorted();
    ensure!(ordered, "assembly constraints go in the order: outputs, inputs and labels, clobbers");
    let count = |test: fn(&Constraint) -> bool| all.iter().filter(|it| test(it)).count();
    let (outputs, ret) = (count(|it| it.role == Role::Output && !it.indirect), &signature.ret);
    let fits = match (outputs, ret) {
        (0, _) => ret.is_void(),
        (1, _) => !matches!(ret, Type::Struct(_) | Type::Named(_)),
        (_, Type::Struct(body)) => body.fields.len() == outputs,
        _ => matches!(ret, Type::Named(_)),
    };
    ensure!(fits, "assembly with {outputs} output constraints cannot return `{ret}`");
    let (inputs, params) = (count(Constraint::has_argument), signature.params.len());
    ensure!(
        inputs == params,
        "this assembly has {inputs} input constraints, but {params} arguments"
    );
    let wanted = count(|it| it.role == Role::Label);
    ensure!(
        wanted == labels,
        "this assembly has {wanted} label constraints, but {labels} indirect destinations"
    );

    for (index, constraint) in all.iter().filter(|it| it.has_argument()).enumerate() {
        let has_type = call.site.attrs.param(index).has(AttrKind::ElementType);
        let position = index + 1;
        if constraint.indirect {
            let fits = has_type && signature.params[index].is_ptr();
            ensure!(
                fits,
                "the indirect argument {position} must be a pointer with an `elementtype`"
            );
        } else {
            ensure!(
                !has_type,
                "argument {position} is not indirect, so it cannot have an `elementtype`"
            );
        }
    }
    Ok(())
}

/// Reads one constraint, and ties it to any of the `earlier` ones that it names.
fn parse(text: &[u8], earlier: &mut [Constraint]) -> Option<Constraint> {
    let (role, rest) = match text {
        [b'~', rest @ ..] => (Role::Clobber, rest.starts_with(b"{").then_some(rest)?),
        [b'=', rest @ ..] => (Role::Output, rest),
        [b'!', rest @ ..] => (Role::Label, rest),
        _ => (Role::Input, text),
    };
    let indirect = rest.starts_with(b"*");
    let rest = &rest[usize::from(indirect)..];
    let (modifiers, mut rest) = rest.split_at(rest.find_not_byteset(b"&%#*")?);
    match modifiers {
        b"" | b"%" => {}
        b"&" | b"&%" | b"%&" if role == Role::Output => {}
        _ => return None,
    }
    let (own, mut alternative) = (earlier.len(), 0);
    while let Some(&first) = rest.first() {
        let len = match first {
            b'{' => rest.find_byte(b'}')? + 1,
            b'^' => 3,
            b'@' => 2 + char::from(*rest.get(1)?).to_digit(10)? as usize,
            b'0'..=b'9' => {
                let len = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
                let output = earlier.get_mut(rest[..len].to_str().ok()?.parse::<usize>().ok()?)?;
                let is_taken = output.tied.iter().any(|&it| it.0 == alternative && it.1 != own);
                if output.role != Role::Output || role != Role::Input || is_taken {
                    return None;
                }
                output.tied.push((alternative, own));
                len
            }
            _ => 1,
        };
        alternative += usize::from(first == b'|');
        rest = rest.get(len..)?;
    }
    Some(Constraint { role, indirect, tied: Vec::new() })
}
