//! Any dice as an offset and a stride over a product of pools.
//!
//! The kernels never see a sum. They count by *index*: index n stands for `offset + stride · n`.

pub mod die;
pub mod pool;
mod window;

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use num_integer::Integer;

use crate::core::arith::modulus::Modulus;
use crate::core::arith::powers::Powers;
use die::{Die, Normalised};
use pool::{Keep, Pool};
pub use window::Window;

/// The most dice in a pool, the most faces on a die, and the largest number in an expression.
pub const MAX_NUMBER: u64 = 10u64.pow(18);
/// No sum lies beyond ± this.
pub const MAX_SUM: i128 = 10i128.pow(37);

/// One pool of fair dice, all kept: what every method can count.
#[derive(Clone, Copy, Debug)]
pub struct Uniform {
    /// 1 or more.
    pub dice: u64,
    /// 2 or more.
    pub faces: u64,
}

impl Uniform {
    pub fn span(self) -> u128 {
        u128::from(self.dice) * u128::from(self.faces - 1)
    }
}

#[derive(Clone, Debug)]
pub struct Model {
    offset: i128,
    stride: u128,
    span: u128,
    pools: Vec<Pool>,
}

/// Building a model. The stride stays 1 until [`Model::normalised`].
impl Model {
    pub fn constant(value: i128) -> Self {
        Self { offset: value, stride: 1, span: 0, pools: Vec::new() }
    }

    /// None if the die has no faces.
    pub fn pool(count: u64, die: Die, keep: Option<Keep>) -> Option<Self> {
        let Normalised { die, lowest, step } = die.normalised()?;
        let pool = Pool { die, step: step.into(), keep: keep.filter(|keep| keep.count < count), count };
        let offset = i128::from(pool.kept()) * i128::from(lowest);
        let span = pool.reach() * pool.step;
        Some(Self { offset, stride: 1, span, pools: vec![if span == 0 { pool.blank() } else { pool }] })
    }

    /// None if a sum could pass [`MAX_SUM`].
    pub fn plus(mut self, other: Self) -> Option<Self> {
        self.offset += other.offset;
        self.span += other.span;
        self.pools.extend(other.pools);
        self.bounded()
    }

    /// None if a sum could pass [`MAX_SUM`].
    pub fn times(mut self, factor: i128) -> Option<Self> {
        let lowest = if factor < 0 { self.sum_at(self.span) } else { self.offset };
        self.offset = lowest.checked_mul(factor)?;
        self.span = self.span.checked_mul(factor.unsigned_abs())?;
        for pool in &mut self.pools {
            pool.step *= factor.unsigned_abs();
            match factor {
                0 => *pool = pool.blank(),
                ..0 => *pool = pool.mirrored(),
                1.. => {}
            }
        }
        self.bounded()
    }

    fn bounded(self) -> Option<Self> {
        let highest = self.offset.checked_add_unsigned(self.span)?;
        (self.offset >= -MAX_SUM && highest <= MAX_SUM).then_some(self)
    }

    /// Takes the pools' common step out as the stride, and joins pools of alike dice.
    pub fn normalised(mut self) -> Self {
        self.pools.retain(|pool| pool.count > 0 && pool.die.weight() != BigUint::ONE);
        self.pools.sort();
        self.pools.dedup_by(|pool, joined| {
            let alike = pool.die == joined.die && pool.step == joined.step;
            let joins =
                alike && pool.keep.or(joined.keep).is_none() && pool.count + joined.count <= MAX_NUMBER;
            joined.count += if joins { pool.count } else { 0 };
            joins
        });
        self.stride = self.pools.iter().fold(0, |stride, pool| pool.step.gcd(&stride)).max(1);
        self.span /= self.stride;
        self.pools.iter_mut().for_each(|pool| pool.step /= self.stride);
        self
    }
}

/// Reading a model.
impl Model {
    pub fn pools(&self) -> &[Pool] {
        &self.pools
    }

    /// The last index.
    pub fn span(&self) -> u128 {
        self.span
    }

    pub fn stride(&self) -> u128 {
        self.stride
    }

    pub fn whole(&self) -> Window {
        Window { first: 0, last: self.span }
    }

    pub fn sum_at(&self, index: u128) -> i128 {
        self.offset + (self.stride * index) as i128
    }

    /// The indices whose sums lie in `sums`, if there are any.
    pub fn window(&self, sums: RangeInclusive<i128>) -> Option<Window> {
        let lowest = self.offset.max(*sums.start());
        let highest = self.sum_at(self.span).min(*sums.end());
        if lowest > highest {
            return None;
        }
        Window::new(
            lowest.abs_diff(self.offset).div_ceil(self.stride),
            highest.abs_diff(self.offset) / self.stride,
        )
    }

    /// The number of all rolls.
    pub fn total(&self) -> Powers {
        self.pools.iter().map(Pool::total).collect()
    }

    /// Has at index n the count that this model has at `span − n`.
    pub fn mirrored(&self) -> Self {
        Self { pools: self.pools.iter().map(Pool::mirrored).collect(), ..*self }
    }

    pub fn uniform(&self) -> Option<Uniform> {
        match &self.pools[..] {
            [pool] if self.is_fair() => Some(Uniform { dice: pool.count, faces: pool.die.value_count() }),
            _ => None,
        }
    }

    /// Whether this is a sum of fair dice, all kept and none scaled against another.
    pub fn is_fair(&self) -> bool {
        self.pools.iter().all(|pool| pool.die.is_fair() && pool.step == 1 && pool.keep.is_none())
    }

    /// False if every index is known to be reachable: no die skips a face, and each pool's steps are
    /// bridged by the pools with smaller ones.
    pub fn may_have_gaps(&self) -> bool {
        let mut pools: Vec<&Pool> = self.pools.iter().collect();
        pools.sort_by_key(|pool| pool.step);
        let bridged = pools.into_iter().try_fold(0, |span, pool| {
            let is_gapless = pool.step <= span + 1 && pool.die.value_count() > pool.die.highest() as u64;
            is_gapless.then(|| span + pool.reach() * pool.step)
        });
        bridged.is_none()
    }

    /// Whether the recurrence can run under `modulus`. It divides by each die's lowest weight, and
    /// only an exact 0 would tell an unreachable sum.
    pub fn can_count_modulo(&self, modulus: Modulus) -> bool {
        let divides_well = |pool: &Pool| {
            pool.keep.is_none() && pool.die.lowest_weight().gcd(&modulus.get().into()) == BigUint::ONE
        };
        self.is_fair() || (self.pools.iter().all(divides_well) && !self.may_have_gaps())
    }
}
