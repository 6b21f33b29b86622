//! Inception v3 (Szegedy, Vanhoucke, Ioffe, Shlens and Wojna, 2015), up to its global pooling and
//! without its auxiliary classifier.

use super::chain::{HALVE, Plan, SMOOTH, fork, point, same, valid};

/// To an eighth of the size, with 192 channels.
pub fn stem() -> Vec<Plan> {
    vec![valid(32, 3, 2), valid(32, 3, 1), same(64, 3, 3), HALVE, point(80), valid(192, 3, 1), HALVE]
}

/// From the stem to a quarter of its size, with 2048 channels.
pub fn modules() -> Vec<Plan> {
    let to_b = fork([&[valid(384, 3, 2)], &[point(64), same(96, 3, 3), valid(96, 3, 2)], &[HALVE]]);
    let to_c = fork([
        &[point(192), valid(320, 3, 2)],
        &[point(192), same(192, 1, 7), same(192, 7, 1), valid(192, 3, 2)],
        &[HALVE],
    ]);
    [
        &[32, 64, 64].map(module_a)[..],
        &[to_b],
        &[128, 160, 160, 192].map(module_b),
        &[to_c, module_c(), module_c()],
    ]
    .concat()
}

fn module_a(pooled: usize) -> Plan {
    fork([
        &[point(64)],
        &[point(48), same(64, 5, 5)],
        &[point(64), same(96, 3, 3), same(96, 3, 3)],
        &[SMOOTH, point(pooled)],
    ])
}

fn module_b(inner: usize) -> Plan {
    fork([
        &[point(192)],
        &[point(inner), same(inner, 1, 7), same(192, 7, 1)],
        &[point(inner), same(inner, 7, 1), same(inner, 1, 7), same(inner, 7, 1), same(192, 1, 7)],
        &[SMOOTH, point(192)],
    ])
}

fn module_c() -> Plan {
    let both_ways = || fork([&[same(384, 1, 3)], &[same(384, 3, 1)]]);
    fork([
        &[point(320)],
        &[point(384), both_ways()],
        &[point(448), same(384, 3, 3), both_ways()],
        &[SMOOTH, point(192)],
    ])
}
