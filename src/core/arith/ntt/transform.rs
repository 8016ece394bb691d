//! The number-theoretic transform modulo a prime q just below 2^49, in floats.
//!
//! A polynomial modulo x^2n − w² splits into its remainders modulo x^n − w and x^n + w. From
//! x^size − 1 down to degree 1, that gives its values at the roots of unity, where a product is
//! one multiplication a point. Block k of every level splits by the same root, so one table serves.
//!
//! Floats hold whole numbers up to 2^53 = 16q exactly, a fused multiply-add gives the lower half of
//! a product, and compilers vectorise both. Between passes every value lies within ±2q.
//!
//! Cost: size · log₂(size) / 2 multiplications.

use multiversion::multiversion;

/// Each is 1 modulo 2^32, so it has roots of unity for every size up to that.
pub const FIELDS: [Field; 4] = [
    Field::new(0x1_fffe_0000_0001, 11),
    Field::new(0x1_fffc_0000_0001, 3),
    Field::new(0x1_ffe7_0000_0001, 3),
    Field::new(0x1_ffe1_0000_0001, 3),
];
/// Every prime is above 2 to this power.
pub const FIELD_BITS: f64 = 48.99;
pub const MIN_SIZE: usize = 4;
/// A block up to this size fits the first cache, and is taken level by level.
const CACHED_SIZE: usize = 1 << 11;

/// Arithmetic modulo one prime q, on whole floats of either sign.
#[derive(Clone, Copy)]
pub struct Field {
    pub prime: f64,
    reciprocal: f64,
    /// Entry i has order 2^i.
    unity: [f64; 33],
}

impl Field {
    const fn new(prime: u64, non_square: u64) -> Self {
        let mut unity = [0.0; 33];
        let mut order = 0;
        while order < unity.len() {
            unity[order] = power(non_square, prime >> order, prime);
            order += 1;
        }
        Self { prime: prime as f64, reciprocal: 1.0 / prime as f64, unity }
    }

    /// The inverse of `value`, within ±q/2.
    pub const fn inverse(&self, value: u64) -> f64 {
        power(value, self.prime as u64 - 2, self.prime as u64)
    }

    /// Within ±q/2, but for a rounding error in the quotient.
    #[inline(always)]
    pub fn reduce(&self, value: f64) -> f64 {
        (value * self.reciprocal).round_ties_even().mul_add(-self.prime, value)
    }

    /// Within ±(1/2 + 3ab/16) q for factors within ±aq and ±bq: three roundings blur the quotient.
    #[inline(always)]
    pub fn multiply(&self, left: f64, right: f64) -> f64 {
        let rounded = left * right;
        self.reduce(rounded) + left.mul_add(right, -rounded)
    }
}

/// `base`^`exponent`, within ±`prime`/2.
const fn power(base: u64, mut exponent: u64, prime: u64) -> f64 {
    let (mut result, mut square) = (1, base as u128);
    while exponent > 0 {
        if exponent % 2 == 1 {
            result = result * square % prime as u128;
        }
        square = square * square % prime as u128;
        exponent /= 2;
    }
    if result as u64 > prime / 2 { result as f64 - prime as f64 } else { result as f64 }
}

/// The transform of one size in one field.
pub struct Transform {
    pub field: &'static Field,
    /// Entry k splits block k. It is the square of entry 2k, and minus that of entry 2k + 1.
    roots: Vec<f64>,
}

impl Transform {
    /// `size` is a power of two from [`MIN_SIZE`] to 2^32.
    pub fn new(field: &'static Field, size: usize) -> Self {
        Self { field, roots: roots(field, size / 2) }
    }

    /// The values of a polynomial of at most `size` coefficients.
    pub fn values(&self, coefficients: &[u64]) -> Vec<f64> {
        let mut values = load(self.field, coefficients, 2 * self.roots.len());
        split(self, &mut values, 0);
        values
    }

    /// Turns values into `size` times the coefficients, that of x^n at place −n modulo `size`:
    /// joining by the roots themselves, not by their inverses, puts 1/x for x.
    pub fn interpolate(&self, values: &mut [f64]) {
        join(self, values, 0);
    }
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn roots(field: &Field, count: usize) -> Vec<f64> {
    let mut roots = vec![1.0; count];
    for level in 0..count.ilog2() as usize {
        let (known, next) = roots.split_at_mut(1 << level);
        for (next, &known) in next.iter_mut().zip(&*known) {
            *next = field.reduce(field.multiply(known, field.unity[level + 2]));
        }
    }
    roots
}

#[multiversion(targets("x86_64+avx2+fma"))]
fn load(field: &Field, words: &[u64], size: usize) -> Vec<f64> {
    const LOW: u64 = u32::MAX as u64;
    let mut values = vec![0.0; size];
    for (value, &word) in values.iter_mut().zip(words) {
        *value = field.reduce((word & !LOW) as f64) + (word & LOW) as f64;
    }
    values
}

/// Takes block number `block` of its level down to values.
#[multiversion(targets("x86_64+avx2+fma"))]
fn split(transform: &Transform, values: &mut [f64], block: usize) {
    let size = values.len();
    if size.ilog2() % 2 == 1 {
        whole_halves(transform.field, values);
        for (number, half) in values.chunks_exact_mut(size / 2).enumerate() {
            split(transform, half, number);
        }
    } else if size > CACHED_SIZE {
        pass::<Split>(transform, values, block, size / 4);
        for (number, quarter) in values.chunks_exact_mut(size / 4).enumerate() {
            split(transform, quarter, 4 * block + number);
        }
    } else {
        for level in 0..size.ilog2() / 2 {
            pass::<Split>(transform, values, block << (2 * level), size >> (2 * level + 2));
        }
    }
}

/// The steps of [`split`], transposed and in reverse.
#[multiversion(targets("x86_64+avx2+fma"))]
fn join(transform: &Transform, values: &mut [f64], block: usize) {
    let size = values.len();
    if size.ilog2() % 2 == 1 {
        for (number, half) in values.chunks_exact_mut(size / 2).enumerate() {
            join(transform, half, number);
        }
        whole_halves(transform.field, values);
    } else if size > CACHED_SIZE {
        for (number, quarter) in values.chunks_exact_mut(size / 4).enumerate() {
            join(transform, quarter, 4 * block + number);
        }
        pass::<Join>(transform, values, block, size / 4);
    } else {
        for level in (0..size.ilog2() / 2).rev() {
            pass::<Join>(transform, values, block << (2 * level), size >> (2 * level + 2));
        }
    }
}

/// The top level alone, whose root is 1: it leaves an even number of levels.
#[inline(always)]
fn whole_halves(field: &Field, values: &mut [f64]) {
    let (low, high) = values.split_at_mut(values.len() / 2);
    for (low, high) in low.iter_mut().zip(high) {
        (*low, *high) = (field.reduce(*low + *high), field.reduce(*low - *high));
    }
}

/// Two levels of the blocks numbered from `first`, each of 4 · `quarter` values.
#[inline(always)]
fn pass<B: Butterfly>(transform: &Transform, values: &mut [f64], first: usize, quarter: usize) {
    // Short quarters vectorise only when the compiler knows their length.
    match quarter {
        1 => blocks::<B>(transform, values, first, 1),
        4 => blocks::<B>(transform, values, first, 4),
        16 => blocks::<B>(transform, values, first, 16),
        _ => blocks::<B>(transform, values, first, quarter),
    }
}

#[inline(always)]
fn blocks<B: Butterfly>(transform: &Transform, values: &mut [f64], first: usize, quarter: usize) {
    let count = values.len() / (4 * quarter);
    let outer = &transform.roots[first..][..count];
    let inner = &transform.roots[2 * first..].as_chunks::<2>().0[..count];
    for (number, block) in values.chunks_exact_mut(4 * quarter).enumerate() {
        let roots = Roots { whole: outer[number], low: inner[number][0], high: inner[number][1] };
        let (a, rest) = block.split_at_mut(quarter);
        let (b, rest) = rest.split_at_mut(quarter);
        let (c, d) = rest.split_at_mut(quarter);
        quarters::<B>(transform.field, roots, a, b, c, d);
    }
}

/// As separate arguments, the quarters are known not to overlap.
#[inline(always)]
fn quarters<B: Butterfly>(
    field: &Field,
    roots: Roots,
    a: &mut [f64],
    b: &mut [f64],
    c: &mut [f64],
    d: &mut [f64],
) {
    for i in 0..a.len() {
        [a[i], b[i], c[i], d[i]] = B::apply(field, roots, [a[i], b[i], c[i], d[i]]);
    }
}

/// The roots that split a block and its two halves.
#[derive(Clone, Copy)]
struct Roots {
    whole: f64,
    low: f64,
    high: f64,
}

/// Two levels on one value from each quarter of a block. Values within ±2q stay so.
trait Butterfly {
    fn apply(field: &Field, roots: Roots, values: [f64; 4]) -> [f64; 4];
}

struct Split;
struct Join;

impl Butterfly for Split {
    #[inline(always)]
    fn apply(field: &Field, roots: Roots, [a, b, c, d]: [f64; 4]) -> [f64; 4] {
        let (a, c, d) = (field.reduce(a), field.multiply(c, roots.whole), field.multiply(d, roots.whole));
        let (low, high) = (field.multiply(b + d, roots.low), field.multiply(b - d, roots.high));
        [a + c + low, a + c - low, a - c + high, a - c - high]
    }
}

impl Butterfly for Join {
    #[inline(always)]
    fn apply(field: &Field, roots: Roots, [a, b, c, d]: [f64; 4]) -> [f64; 4] {
        let (low, high) = (field.multiply(a - b, roots.low), field.multiply(c - d, roots.high));
        let (left, right) = (a + b, c + d);
        [
            field.reduce(left + right),
            low + high,
            field.multiply(left - right, roots.whole),
            field.multiply(low - high, roots.whole),
        ]
    }
}
