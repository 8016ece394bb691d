//! Resolves `each`. Where its rule counts the dice of a pool that show the face, as `p cs(f)` does, the count
//! becomes a name, and that pool an input. The sweep then needs no more of the pool than that count.

use super::Resolver;
use crate::core::facts::may_fault;
use crate::core::notation::syntax::WrittenEach;
use crate::core::tree::{
    Comparison, EachRule, Kind, NameId, Number, PoolNode, Reader, Reading, SuccessTests, Test,
};

/// The inputs of an `each` so far, and the name of the face's width in each.
struct Widths {
    face: NameId,
    pools: Vec<PoolNode>,
    names: Vec<NameId>,
}

impl<'a> Resolver<'a> {
    pub(super) fn each(&mut self, pool: PoolNode, written: &'a WrittenEach) -> PoolNode {
        let (outer, face) = (self.scope.len(), NameId::fresh());
        self.define_number(&written.name, face, &written.value);
        self.faces.push(face);
        let value = self.region(&written.value);
        let count = written.count.as_ref().map_or_else(|| Number::constant(1), |count| self.region(count));
        self.faces.pop();
        self.unbind(outer);
        let mut widths = Widths { face, pools: vec![pool], names: vec![NameId::fresh()] };
        let [value, count] = [value, count].map(|whole| widths.named(&whole, &whole));
        PoolNode::Each(widths.pools, Box::new(EachRule { face, widths: widths.names, value, count }))
    }
}

impl Widths {
    /// Replaces the widths in `node` by names. It is a part of the `whole` value or count.
    fn named(&mut self, node: &Number, whole: &Number) -> Number {
        if !node.uses_any(&[self.face]) {
            return node.clone();
        }
        // An input is read in every roll, but the rule may not be, so an input must have no fault.
        let Some(pool) = self.pool_of(node, whole).filter(|_| !may_fault(node)) else {
            return node.map_children(|child, _| self.named(child, whole));
        };
        let place = self.pools.iter().position(|known| known == pool).unwrap_or_else(|| {
            self.pools.push(pool.clone());
            self.names.push(NameId::fresh());
            self.pools.len() - 1
        });
        Kind::Name(self.names[place]).into()
    }

    /// The pool in which `node` counts the face, if it is the same for every face.
    fn pool_of<'n>(&self, node: &'n Number, whole: &Number) -> Option<&'n PoolNode> {
        let Kind::Read(named, readings) = node.kind() else { return None };
        let ([], [Reading { pool, reader: Reader::Successes(tests), sign: 1 }]) = (&named[..], &readings[..])
        else {
            return None;
        };
        let SuccessTests { success: Test::Compared(Comparison::Equal, counted), failure: None } = tests
        else {
            return None;
        };
        let hand = pool.clone().hand();
        let is_outer = |name: &NameId| *name != self.face && whole.uses_any(&[*name]);
        let is_fixed = !hand.traits().has_dice && hand.names().iter().all(is_outer);
        (is_fixed && *counted.value.kind() == Kind::Name(self.face)).then_some(pool)
    }
}
