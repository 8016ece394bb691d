//! Tables in bounds and in residues agree with tables in whole numbers.

use num_bigint::BigUint;
use proptest::prelude::*;

use crate::support::{answer, seeded};

const PRIME: u32 = 998_244_353;

/// Each kind of table, around the operands A and B.
const FORMS: [&str; 24] = [
    "A*B",
    "A//3+B",
    "mod(A,7)-abs(B-9)",
    "max(A,B,20)",
    "min(A,B)",
    "(A>=B)+B//2",
    "if(A>=25,B,2*B)",
    "(A//4)d[1,2,5:7]",
    "3d(max(A,12))",
    "{A,B,5,A}dl1",
    "{A,B,A}kh2",
    "4d(A//5)dh1dl1",
    "3d(A//3)ro<=8cs>=9",
    "r=A;r*(r>20)+B",
    "min(A//2+3d[1:999999937,2..4:999999893]!,60)",
    "min(2d(A//9)!!>=4kh1,30)",
    "p=4d(A//9)+d(B//9);matching(p)+10*straight(p)+p kl1",
    "p=3d(A//9);h=p kh1;h*p cs(h)",
    "p=3d(A//9);q=2d(B//9);each(f in p,f*f,p cs(f)-q cs(f))kh2",
    "pairs(3d(A//9),2d(B//9))",
    "(draw(4,[1..3:99999999999999937])+d(A//9))kh2+draw(B//20,[0:999999999999999,1:7])",
    "loop(r=A;if(r<15,again,r))",
    "loop(x=2;if(x=0 or x>4,x,again(x=x-1+2*(A>B))))",
    "min(loop(x=0;if(x>1,0,1+again(x=x+(A>=20)))),6)",
];

/// Its weights are so long that its tables are not worth making in whole numbers.
fn heavy_pool() -> impl Strategy<Value = String> {
    let weight = || 10u64.pow(17)..10u64.pow(18);
    (6..14u32, weight(), weight(), 4..7u32)
        .prop_map(|(dice, low, high, top)| format!("({dice}d[0:{low},1..2:{high},{top}:{}])", low / 3))
}

fn rows(roll: &str, unit: &str) -> Vec<Vec<String>> {
    let table = answer(&format!("'{roll}' --all --as {unit}"));
    table.lines().map(|row| row.split('\t').map(String::from).collect()).collect()
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn the_three_weights_agree(one in heavy_pool(), other in heavy_pool()) {
        for roll in FORMS.map(|form| form.replace('A', &one).replace('B', &other)) {
            let exact = rows(&roll, "probability,fraction --digits 9");
            let (rounded, residues) = (rows(&roll, "probability --digits 9"), rows(&roll, &format!("residue -m {PRIME}")));
            prop_assert_eq!([rounded.len(), residues.len()], [exact.len(); 2], "{}", roll);
            for ((exact, rounded), residue) in exact.iter().zip(rounded).zip(residues) {
                prop_assert_eq!(&exact[..2], rounded, "{}", roll);
                let (above, below) = exact[2].split_once('/').unwrap_or((&exact[2], "1"));
                let [above, below, value] = [above, below, &residue[1]].map(|digits| digits.parse::<BigUint>().unwrap());
                prop_assert_eq!((&residue[0], value * below % PRIME), (&exact[0], above % PRIME), "{}", roll);
            }
        }
    }
}
