//! A call equals its body written out by hand.
//!
//! Programs draw all their names from a few, so that parameters, local names and functions hide each other.
//! The copy that is written out has no functions and no `x()`, and a new name for every definition.

use std::cell::Cell;
use std::rc::Rc;

use dice_sum::{Dice, Error, Query};
use proptest::prelude::*;

use crate::support::seeded;

const NAMES: [&str; 3] = ["a", "b", "mod"];
const LEAVES: [&str; 6] = ["d2", "d3", "2d2", "1", "2", "d[1,1,3]"];
/// Each `#` is an operand. All values are positive, so that any of them can be a number of dice or faces.
const FORMS: [&str; 9] = [
    "(#+#)",
    "(#+#)",
    "max(#,#)",
    "if((#)>2,#,#)",
    "(min(#,2))d2",
    "2d(#+0)",
    "(#)kh1",
    "{#,#}kl1",
    "loop(if(d2=1,again,#))",
];

enum Program {
    Form(&'static str, Vec<Self>),
    Name(&'static str),
    Call(&'static str, Vec<Self>),
    /// A name, its parameters if it is a function, its value, and the body.
    Block(&'static str, Option<Vec<&'static str>>, Box<[Self; 2]>),
}

/// The names in scope, with the number of parameters of each function.
type Arities = Vec<(&'static str, Option<usize>)>;

fn program(choices: &mut impl Iterator<Item = usize>, scope: &Arities, depth: u32) -> Program {
    let [kind, pick, count] = [(); 3].map(|()| choices.next().unwrap_or(0));
    let name = NAMES[pick % NAMES.len()];
    let meaning = scope.iter().rfind(|(known, _)| *known == name).map(|&(_, arity)| arity);
    let mut operands =
        |count| Vec::from_iter((0..count).map(|_| program(choices, scope, depth.saturating_sub(1))));
    match (kind % 10, meaning) {
        (1..=6, Some(Some(arity))) if depth > 0 || arity == 0 => Program::Call(name, operands(arity)),
        (1..=3, Some(None)) => Program::Name(name),
        (4..=5, Some(None)) => Program::Call(name, Vec::new()),
        (0, _) => Program::Form(LEAVES[pick % LEAVES.len()], Vec::new()),
        _ if depth == 0 => Program::Form(LEAVES[count % LEAVES.len()], Vec::new()),
        (7..=8, _) => {
            let form = FORMS[pick % FORMS.len()];
            Program::Form(form, operands(form.matches('#').count()))
        }
        _ => {
            let parameters = (count % 5 < 3)
                .then(|| Vec::from_iter((0..count % 5).map(|place| NAMES[(kind + place) % 3])));
            let inner =
                scope.iter().copied().chain(parameters.iter().flatten().map(|&name| (name, None))).collect();
            let value = program(choices, &inner, depth.min(3) - 1);
            let after = [&scope[..], &[(name, parameters.as_ref().map(Vec::len))]].concat();
            Program::Block(name, parameters, Box::new([value, program(choices, &after, depth - 1)]))
        }
    }
}

fn filled(form: &str, mut operands: impl Iterator<Item = String>) -> String {
    form.split('#').map(|text| text.to_owned() + &operands.next().unwrap_or_default()).collect()
}

fn typed(program: &Program) -> String {
    match program {
        Program::Form(form, operands) => filled(form, operands.iter().map(typed)),
        Program::Name(name) => (*name).into(),
        Program::Call(name, arguments) => {
            format!("{name}({})", Vec::from_iter(arguments.iter().map(typed)).join(","))
        }
        Program::Block(name, parameters, parts) => {
            let parameters =
                parameters.as_ref().map(|names| format!("({})", names.join(","))).unwrap_or_default();
            format!("({name}{parameters}={}; {})", typed(&parts[0]), typed(&parts[1]))
        }
    }
}

struct Closure<'a> {
    parameters: &'a [&'static str],
    value: &'a Program,
    scope: Scope<'a>,
    new_name: String,
    is_used_bare: Cell<bool>,
    is_used_with_brackets: Cell<bool>,
}

type Scope<'a> = Vec<(&'static str, Rc<Closure<'a>>)>;

#[derive(Default)]
struct Writer {
    names: usize,
}

impl Writer {
    fn text<'a>(&mut self, program: &'a Program, scope: &Scope<'a>) -> String {
        match program {
            Program::Form(form, operands) => {
                filled(form, operands.iter().map(|operand| self.text(operand, scope)))
            }
            Program::Name(name) => {
                find(name, scope).is_used_bare.set(true);
                find(name, scope).new_name.clone()
            }
            Program::Call(name, arguments) => {
                let function = find(name, scope);
                function.is_used_with_brackets.set(true);
                let definitions = function.parameters.iter().copied().zip(arguments).collect();
                let body = self.block(definitions, scope, function.value, function.scope.clone());
                // Empty brackets count as dice.
                if arguments.is_empty() { format!("({body}+0d1)") } else { body }
            }
            Program::Block(name, None, parts) => {
                self.block(vec![(name, &parts[0])], scope, &parts[1], scope.clone())
            }
            Program::Block(name, Some(parameters), parts) => {
                let function = self.closure(parameters, &parts[0], scope);
                self.text(&parts[1], &[&scope[..], &[(*name, function)]].concat())
            }
        }
    }

    /// `body` after the `definitions`, whose values see the names in `outer`.
    fn block<'a>(
        &mut self,
        definitions: Vec<(&'static str, &'a Program)>,
        outer: &Scope<'a>,
        body: &'a Program,
        mut inner: Scope<'a>,
    ) -> String {
        let mut own = Vec::new();
        for (name, value) in definitions {
            let closure = match value {
                Program::Name(other) => find(other, outer),
                _ => own.push_mut(self.closure(&[], value, outer)).clone(),
            };
            inner.push((name, closure));
        }
        let body = self.text(body, &inner);
        own.retain(|name| name.is_used_bare.get() || !name.is_used_with_brackets.get());
        let rolled = own.iter().map(|name| format!("{}={}; ", name.new_name, self.text(name.value, outer)));
        format!("({}{body})", String::from_iter(rolled))
    }

    fn closure<'a>(
        &mut self,
        parameters: &'a [&'static str],
        value: &'a Program,
        scope: &Scope<'a>,
    ) -> Rc<Closure<'a>> {
        self.names += 1;
        let (new_name, (is_used_bare, is_used_with_brackets)) =
            (format!("n{}", self.names), Default::default());
        Rc::new(Closure {
            parameters,
            value,
            scope: scope.clone(),
            new_name,
            is_used_bare,
            is_used_with_brackets,
        })
    }
}

fn find<'a>(name: &str, scope: &Scope<'a>) -> Rc<Closure<'a>> {
    scope.iter().rfind(|(known, _)| *known == name).unwrap().1.clone()
}

/// The number of rolls, if they can be counted, and the chance of each sum.
fn distribution(dice: &Dice) -> (Option<String>, Vec<String>) {
    let query = Query::new(dice);
    let chances = (0..=40).map(|sum| query.chance(sum..=sum).unwrap().to_string());
    (query.count(..).ok().map(|rolls| rolls.to_string()), chances.collect())
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_call_equals_its_body_written_out(choices in prop::collection::vec(0..90usize, 150)) {
        let program = program(&mut choices.into_iter(), &Vec::new(), 5);
        let (typed, by_hand) = (typed(&program) + "+0d1", Writer::default().text(&program, &Vec::new()) + "+0d1");
        match (typed.parse::<Dice>(), by_hand.parse::<Dice>()) {
            (Ok(dice), Ok(expected)) => {
                prop_assert_eq!(distribution(&dice), distribution(&expected), "{} and {}", typed, by_hand);
                prop_assert_eq!(dice.to_string().parse(), Ok(dice));
            }
            (Err(Error::Notation { reason, .. }), expected) => {
                let is_shared = expected.is_err() && reason.contains("no dice to read");
                let is_about_names = ["kept or rolled again", "already has a value"].iter().any(|words| reason.contains(words));
prop_assert!(is_shared || is_about_names, "{}: {}", typed, reason);
            }
            other => prop_assert!(false, "{} and {}: {:?}", typed, by_hand, other),
        }
    }
}
