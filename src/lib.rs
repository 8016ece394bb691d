//! Counts exactly how many ways dice can make a sum: one count or the whole distribution, as big
//! integers or under a modulus.
//!
//! Make [`Dice`], then ask a [`Query`] about them. [`Definitions`] holds the names and functions of a game.
//!
//! ```
//! use dice_sum::{Dice, Query};
//!
//! let ability: Dice = "4d6kh3".parse()?;
//! let query = Query::new(&ability);
//!
//! assert_eq!(query.count(18..=18)?, 21);
//! assert_eq!(query.chance(15..)?.to_percent(4), "23.15");
//! assert_eq!(format!("{:.2}", query.stats()?.mean), "12.24");
//! assert_eq!(query.rows(..)?.count(), 16);
//! # Ok::<(), dice_sum::Error>(())
//! ```
//!
//! | Answer | One event | A row for each sum | Rolls |
//! |---|---|---|---|
//! | A [`Count`] | [`Query::count`] | [`Query::rows`] | Those whose outcomes are equally likely |
//! | An exact [`Ratio`] | [`Query::chance`] | [`Query::chance_rows`] | Also an `if`, a rolled number of dice, and most explosions |
//! | A [`Rounded`] decimal | [`Query::probability`] | [`Query::probability_rows`] | Any |
//!
//! A bot or a server can also read the cost first, set limits, and cancel from another thread:
//!
//! ```
//! use std::time::Duration;
//! use dice_sum::{Budget, Dice, Error, Form, Moment, Query};
//!
//! let dice = Dice::parse_with("(n)d6kh3", &[("n", 4)])?;
//! let budget = Budget::new().time(Duration::from_secs(2)).memory(64 << 20);
//! let query = Query::new(&dice).within(&budget);
//!
//! let mean = query.plan_moment(Moment::Mean, Form::Places(2))?;
//! assert!(mean.estimate().time < Duration::from_secs(1));
//! assert_eq!(mean.run()?.text(Form::Places(2))?, "12.24");
//!
//! budget.cancel();
//! assert_eq!(query.mean(), Err(Error::Cancelled));
//! # Ok::<(), dice_sum::Error>(())
//! ```
//!
//! | Plan | Result | The command's question |
//! |---|---|---|
//! | [`Query::plan`] | An [`Answer`], in any [`Form`] | `--target`, `--at-least`, `--at-most`, `--land-on` |
//! | [`Query::plan_moment`] | An [`Answer`] | `--mean`, `--variance` |
//! | [`Query::plan_quantile`] | A sum | `--percentile` |
//! | [`Query::plan_rows`] | A [`Listing`] | `--all` |
//! | [`Query::plan_stats`] | A [`Summary`] | `--stats` |
//! | [`Query::plan_profile`] | A [`Profile`] | `--chart` |
//!
//! The default feature `cli` builds the `dice-sum` command; a library user can turn it off. The
//! feature `bigint` converts to and from the integers of `num-bigint`. The library needs no clock and no
//! threads, so it also runs on `wasm32-unknown-unknown`.

mod core;

pub use crate::core::*;
