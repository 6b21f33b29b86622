//! Inception v4 (Szegedy, Ioffe, Vanhoucke and Alemi, 2016), up to its global pooling.

use std::iter::repeat_n;

use super::chain::{HALVE, Plan, SMOOTH, fork, point, same, valid};

/// From 299×299 to 35×35×384.
pub fn stem() -> Vec<Plan> {
    vec![
        valid(32, 3, 2),
        valid(32, 3, 1),
        same(64, 3, 3),
        fork([&[HALVE], &[valid(96, 3, 2)]]),
        fork([&[point(64), valid(96, 3, 1)], &[point(64), same(64, 1, 7), same(64, 7, 1), valid(96, 3, 1)]]),
        fork([&[valid(192, 3, 2)], &[HALVE]]),
    ]
}

/// From the stem to 8×8×1536.
pub fn modules() -> Vec<Plan> {
    let to_b = fork([&[valid(384, 3, 2)], &[point(192), same(224, 3, 3), valid(256, 3, 2)], &[HALVE]]);
    let to_c = fork([
        &[point(192), valid(192, 3, 2)],
        &[point(256), same(256, 1, 7), same(320, 7, 1), valid(320, 3, 2)],
        &[HALVE],
    ]);
    let runs = [(module_a(), 4), (to_b, 1), (module_b(), 7), (to_c, 1), (module_c(), 3)];
    runs.into_iter().flat_map(|(module, count)| repeat_n(module, count)).collect()
}

pub fn module_a() -> Plan {
    fork([
        &[point(96)],
        &[point(64), same(96, 3, 3)],
        &[point(64), same(96, 3, 3), same(96, 3, 3)],
        &[SMOOTH, point(96)],
    ])
}

fn module_b() -> Plan {
    fork([
        &[point(384)],
        &[point(192), same(224, 1, 7), same(256, 7, 1)],
        &[point(192), same(192, 7, 1), same(224, 1, 7), same(224, 7, 1), same(256, 1, 7)],
        &[SMOOTH, point(128)],
    ])
}

fn module_c() -> Plan {
    let both_ways = || fork([&[same(256, 1, 3)], &[same(256, 3, 1)]]);
    fork([
        &[point(256)],
        &[point(384), both_ways()],
        &[point(384), same(448, 3, 1), same(512, 1, 3), both_ways()],
        &[SMOOTH, point(256)],
    ])
}
