// The shipped weights must tell fingers apart, on prints that no training run has seen.

import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { DATA, evaluationSets, json, needsData, refuses, run, sample, scratch } from "./support.ts";

/** As the model card has them. */
const EER = {
  fvc2002_db1_b: 0,
  fvc2002_db2_b: 0,
  fvc2002_db3_b: 0.0003,
  fvc2004_db1_b: 0.0021,
  fvc2004_db2_b: 0.0024,
  fvc2004_db3_b: 0,
  neurotech_uareu: 0,
};
/** Of the 280 genuine pairs of a small set. */
const ONE_PAIR = 0.0037;

function atMost(value, limit, what) {
  assert.ok(value <= limit, `${what} is ${value}, above ${limit}`);
}

const synthetic = scratch();
json("synth", "-o", synthetic, "--fingers", 40, "--impressions", 3, "--twins", 2, "--seed", 2027);

test("synthetic fingers, half of them twins, are told apart", () => {
  const { mean, sets } = json("eval", synthetic);
  const [low, high] = sets[0].score.intervals.eer;
  assert.ok(low <= mean.score.eer && mean.score.eer <= high && high < 0.1, `${low} to ${high}`);
  // One is as faint as residue, and has dark lettering beside it.
  atMost(mean.refused, 1, "the number refused");
  atMost(mean.score.eer, 0.02, "EER");
  atMost(mean.cosine.eer, 0.05, "EER by cosine");
  atMost(mean.fmr_at_threshold, 0.001, "FMR");
  atMost(mean.fnmr_at_threshold, 0.15, "FNMR");
});

test("recalibrating changes scores and keeps templates valid", () => {
  const [folder, pair] = [scratch(), [sample("1_1"), sample("1_2")]];
  const model = join(folder, "model.safetensors");
  json("calibrate", synthetic, "-o", model);
  const templates = json("extract", ...pair, "-o", folder).map(({ template }) => template);
  const [before, after] = [json("compare", ...templates), json("compare", ...templates, "--model", model)];
  assert.notEqual(after.score, before.score);
  assert.deepEqual([after.match, after.cosine], [true, before.cosine]);
});

test("real prints from seven sensors meet the targets", needsData, () => {
  const { mean, sets } = json("eval", ...evaluationSets());
  assert.deepEqual([sets.length, mean.prints, mean.refused], [7, 1000, 0]);
  atMost(mean.score.eer, 0.001, "EER");
  atMost(mean.score["fnmr_at_fmr_1e-3"], 0.0025, "FNMR at FMR 0.1%");
  atMost(mean.cosine.eer, 0.017, "EER by cosine");
  atMost(mean.cosine["fnmr_at_fmr_1e-3"], 0.043, "FNMR by cosine");
  atMost(mean.fnmr_at_threshold, 0.014, "FNMR at the default threshold");
  const admitted = sets.reduce((sum, set) => sum + set.fmr_at_threshold * set.impostor_pairs, 0);
  atMost(admitted, 1e-4 * mean.impostor_pairs, "the number of false matches");
  for (const { name, score } of sets) atMost(score.eer, EER[name] + ONE_PAIR, `EER of ${name}`);
});

test("real prints hold up in any placement, and small ones keep the score's promise", needsData, () => {
  const { conditions, minutiae } = json("audit", ...evaluationSets());
  const rejected = {
    "one print turned by any angle": 0.015,
    "one print inverted": 0.015,
    "one print at 700 dpi": 0.015,
    "one print mislabelled, 250 to 1,400 dpi": 0.07,
    "160 px against a full print": 0.2,
    "160 px against 4 touches of 160 px": 0.25,
    "192 px against a full print": 0.085,
  };
  for (const [name, most] of Object.entries(rejected))
    atMost(conditions.find(({ condition }) => condition === name).fnmr_at_40, most, `FNMR with ${name}`);
  // These are means over the sets, in which one pair of a small set is half of the promise at 40.
  for (const { condition, fmr_at_scores } of conditions) {
    [1e-2, 1.3e-3, 2.5e-4].forEach((limit, index) => atMost(fmr_at_scores[index], limit, `FMR ${condition}`));
  }
  assert.ok(conditions.at(-1).fnmr_at_40 < conditions[0].fnmr_at_40, "dropping poor prints must lower FNMR");
  assert.ok(minutiae.precision > 0.92 && minutiae.recall > 0.75, JSON.stringify(minutiae));
});

test("a reader's image of several real fingers is refused, and a rolled finger is not", needsData, () => {
  for (const name of ["two_fingers.png", "slap.wsq"])
    refuses(["extract", join(DATA, "cases", name), "-o", scratch()], /several fingers/);
  assert.equal(json("extract", join(DATA, "formats/rolled.wsq"), "-o", scratch()).length, 1);
});

test("a real print's residue does not match it, alone or beside another's touch", needsData, () => {
  const owner = join(DATA, "eval/fvc2002_db1_b/102_2.png");
  refuses(["compare", join(DATA, "cases/residue_alone.png"), owner], /no fingerprint/);
  assert.notEqual(run("compare", join(DATA, "cases/residue_beside_stranger.png"), owner).status, 0);
});

test("a file whose dpi is wrong or missing matches its finger, and says how it was read", needsData, () => {
  const [cases, prints] = [join(DATA, "cases"), join(DATA, "eval/fvc2002_db1_b")];
  for (const [a, b] of [
    [join(cases, "says_300_dpi.png"), join(prints, "106_2.png")],
    [join(cases, "unlabelled_700_dpi.png"), join(prints, "102_2.png")],
    [join(cases, "says_255_dpi_rolled.wsq"), join(cases, "says_255_dpi_plain.wsq")],
  ])
    assert.ok(json("compare", a, b).match, a);
  const dpi = (...args) => json("extract", ...args, "-o", scratch())[0].dpi;
  assert.ok(dpi(join(cases, "says_300_dpi.png")) > 400);
  // Its ridges are so fine that they repeat best at twice their period.
  assert.equal(dpi(join(DATA, "eval/fvc2004_db3_b/103_1.png")), 512);
  assert.equal(dpi(join(prints, "106_2.png"), "--dpi", 450), 450);
});
