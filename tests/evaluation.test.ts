import assert from "node:assert/strict";
import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { pathToFileURL } from "node:url";
import { launch } from "./chromium.ts";
import { json, near, pgm, refuses, ROOT, run, sample, sampleFolder, scratch } from "./support.ts";

/** A folder in which each path is a copy of the sample that it is paired with. */
function folderOf(files) {
  const folder = scratch();
  for (const [path, name] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    copyFileSync(sample(name), join(folder, path));
  }
  return folder;
}

/** Three prints under these paths: two of one finger, and an impostor. */
const trio = (a, mate, impostor) => folderOf({ [a]: "1_1", [mate]: "1_2", [impostor]: "3_1" });

function findsTrio(source) {
  const { mean } = json("eval", source);
  assert.deepEqual([mean.genuine_pairs, mean.impostor_pairs, mean.score.eer], [1, 2, 0]);
}

describe("labels", () => {
  const layouts = {
    FVC: ["101_1.png", "101_2.PNG", "102_1.png"],
    person_finger_impression: ["ann_1_1.png", "Ann_1_2.png", "bo_1_1.png"],
    "SD4, across folders": ["first/f0001_01.png", "second/s0001_01.png", "first/f0002_01.png"],
    "a folder to a finger": ["thumb/IMG_0001.png", "thumb/scan.png", "index/IMG_0002.png"],
    "people's folders of fingers": ["ann/thumb/a.png", "ann/thumb/b.png", "bo/thumb/a.png"],
  };
  for (const [name, paths] of Object.entries(layouts)) test(name, () => findsTrio(trio(...paths)));

  test("a manifest reads alike however a spreadsheet saved it", () => {
    const folder = trio("scans/a, b.png", "scans/é.png", "c.png");
    for (const text of [
      'path,person,finger\n"scans/a, b.png",ann,1\nscans/é.png,ann,1\nc.png,bo,1\n',
      'path,person,finger\nscans/é.png,,a 1\n"scans/a, b.png",,a\u00a0１\nc.png,,b\n',
      "\ufeffOur prints;;\r\n\r\nFinger;Notes;File\r\nAnn 1;;scans\\a, b.png\r\n;;\r\nann 1 ;wet;scans\\é.png\r\nBo 1;;c.png",
      "IMAGE\tSubject\tFinger\nscans/a, b.png\t7\tleft\nscans/é.png\t7\tleft\nc.png\t7\tright\nc.png\t7\tright\n",
    ]) {
      writeFileSync(join(folder, "list.csv"), text);
      findsTrio(join(folder, "list.csv"));
    }
  });

  test("what cannot be labelled is named with its cause", () => {
    const folder = trio("1_1.png", "1_2.png", "2_1.png");
    const list = join(folder, "list.csv");
    copyFileSync(sample("2_1"), join(folder, "thumb.png"));
    assert.match(run("eval", folder).stderr, /skipped .*thumb.png: cannot tell which finger/);
    writeFileSync(list, "path,finger\n1_1.png,a\n1_2.png,a\n2_1.png,b\ngone.png,b\nthumb.png,\n");
    assert.match(run("eval", list).stderr, /gone.png: there is no such file, though line 5[^]*line 6 lacks/);
    writeFileSync(list, "path,finger\n1_1.png,a\n1_1.png,b\n");
    refuses(["eval", list], /lines 2 and 3 give .*1_1.png to two fingers/);
    writeFileSync(list, "1_1.png,a\n");
    refuses(["eval", list], /names the columns path, finger/);
    copyFileSync(sample("1_1"), join(folder, "1_1.tif"));
    refuses(["eval", folder], /name the same impression/);
    refuses(["eval", scratch()], /no prints/);
    refuses(["eval", join(folder, "absent")], /absent/);
    refuses(["eval", folderOf({ "1_1.png": "1_1" })], /need two fingers/);
  });
});

describe("eval", () => {
  // Unrelated prints under one label make errors enough to tell right rates from wrong.
  const folder = scratch();
  json("synth", "-o", folder, "--fingers", 12, "--impressions", 3, "--twins", 4, "--seed", 5);
  for (const finger of [1, 2, 3]) copyFileSync(sample(`${finger}_1`), join(folder, `${finger}_4.png`));
  const names = readdirSync(folder).filter((name) => name.endsWith(".png"));
  const list = join(folder, "pairs.txt");
  writeFileSync(list, names.flatMap((a, i) => names.slice(0, i).map((b) => `${a},${b}\n`)).join(""));
  const pairs = json("compare", "--pairs", list);
  const genuine = ({ a, b }) => parseInt(a) === parseInt(b);
  const firsts = ({ a, b }) => [a, b].filter((name) => name.endsWith("_1.png")).length;

  for (const [protocol, counts] of Object.entries({
    "all-pairs": () => true,
    fvc: (pair) => genuine(pair) || firsts(pair) === 2,
    sd4: (pair) => firsts(pair) === 1,
  })) {
    test(`${protocol} gives the rates that trying every threshold does`, () => {
      const { mean } = json("eval", folder, "--protocol", protocol);
      const [mates, others] = [true, false].map((kind) =>
        pairs.filter((pair) => counts(pair) && genuine(pair) === kind).map(({ cosine }) => cosine),
      );
      assert.deepEqual([mean.genuine_pairs, mean.impostor_pairs], [mates.length, others.length]);
      const points = [...mates, ...others, 2].map((threshold) => ({
        fmr: others.filter((cosine) => cosine >= threshold).length / others.length,
        fnmr: mates.filter((cosine) => cosine < threshold).length / mates.length,
      }));
      const { eer, rank_1, intervals } = mean.cosine;
      const below = Math.max(...points.map(({ fmr, fnmr }) => Math.min(fmr, fnmr)));
      const above = Math.min(...points.map(({ fmr, fnmr }) => Math.max(fmr, fnmr)));
      assert.ok(below > 0 && below - 1e-9 <= eer && eer <= above + 1e-9, `${below} ≤ ${eer} ≤ ${above}`);
      assert.ok(intervals.eer[0] < eer && eer < intervals.eer[1]);
      const strict = points.filter(({ fmr }) => fmr <= 0.01).map(({ fnmr }) => fnmr);
      near(mean.cosine["fnmr_at_fmr_1e-2"], Math.min(...strict), 1e-9);

      const best = (probe) =>
        pairs
          .filter((pair) => firsts(pair) === 1 && [pair.a, pair.b].includes(probe))
          .sort((x, y) => y.cosine - x.cosine)[0];
      const probes = names.filter((name) => !name.endsWith("_1.png"));
      near(rank_1, probes.map(best).filter(genuine).length / probes.length, 1e-9);
    });
  }

  test("each pair's scores are exported, by two models, and give the rates of a search", () => {
    const [scores, teacher] = [
      join(scratch(), "scores.csv"),
      join(ROOT, "shared/models/teacher.safetensors"),
    ];
    const { mean } = json("eval", folder, "--threshold", 3, "--scores", scores, "--versus", teacher);
    const [header, ...rows] = readFileSync(scores, "utf8")
      .trim()
      .split("\n")
      .map((line) => line.split(","));
    assert.deepEqual(
      [header, rows.length],
      [["a", "b", "genuine", "score", "cosine", "versus"], pairs.length],
    );
    const probes = names.filter((name) => !name.endsWith("_1.png")).map((name) => join(folder, name));
    const rates = (column) => {
      const searches = probes.map((probe) => {
        const tried = rows.filter(([a, b]) => [a, b].includes(probe) && firsts({ a, b }) === 1);
        const best = (kind) => Math.max(...tried.filter((row) => row[2] === kind).map((row) => row[column]));
        return [best("true"), best("false")];
      });
      const share = (fails) => searches.filter(fails).length / searches.length;
      return [
        share(([, other]) => other >= 3 + 10 * Math.log10(11)),
        share(([mate, other]) => mate <= other || mate < 3 + 10 * Math.log10(12)),
      ];
    };
    assert.ok(mean.fnir_at_threshold > 0 && rows.some((row) => row[3] !== row[5]));
    assert.deepEqual([mean.fpir_at_threshold, mean.fnir_at_threshold], rates(3));
    assert.deepEqual([mean.versus.fpir_at_threshold, mean.versus.fnir_at_threshold], rates(5));
  });

  test("a refused print counts as a non-match in all its pairs", () => {
    const folder = sampleFolder();
    writeFileSync(
      join(folder, "1_3.PGM"),
      pgm(() => 0),
    );
    writeFileSync(join(folder, "._1_1.png"), "what macOS leaves behind");
    const { mean } = json("eval", folder, "--baseline", "nbis");
    assert.deepEqual([mean.prints, mean.refused, mean.genuine_pairs, mean.impostor_pairs], [5, 1, 3, 7]);
    near(mean.fnmr_at_threshold, 2 / 3, 1e-9);
    near(mean.score.rank_1, 1 / 2, 1e-9);
    near(mean.nbis.rank_1, 1 / 2, 1e-9);
  });

  test("the report shows curves and the worst pairs, fetches nothing, and keeps names as text", async () => {
    const [named, report] = [join(scratch(), "<img src=x>"), join(scratch(), "report.html")];
    cpSync(folder, named, { recursive: true });
    json("eval", named, "--report", report);
    assert.match(readFileSync(report, "utf8"), />\s*threshold\s*<\/text>/);
    const browser = await launch();
    try {
      const [page, fetched] = [await browser.newPage(), []];
      page.on("request", (request) => fetched.push(request.url()));
      await page.goto(pathToFileURL(report).href);
      assert.deepEqual(fetched, [pathToFileURL(report).href]);
      assert.equal(await page.locator("h2").innerText(), "<img src=x>");
      assert.equal(await page.locator("svg").count(), 4);
      const widths = await page.locator("img").evaluateAll((all) => all.map((img) => img.naturalWidth > 0));
      assert.deepEqual(widths, Array(16).fill(true));
      assert.match(await page.locator("h3 + div figcaption").first().innerText(), /[123]_4\.png/);
    } finally {
      await browser.close();
    }
  });
});

test("mislabelled prints are named, and a calibration is as good as without them", () => {
  const [clean, mixed, models] = [scratch(), scratch(), scratch()];
  json("synth", "-o", clean, "--fingers", 24, "--impressions", 5, "--seed", 4);
  cpSync(clean, mixed, { recursive: true });
  copyFileSync(join(clean, "3_2.png"), join(mixed, "7_1.png"));
  copyFileSync(join(clean, "7_1.png"), join(mixed, "3_2.png"));
  const named = (stderr) =>
    [...stderr.matchAll(/(\w+)\.png may be mislabelled/g)].map(([, name]) => name).sort();

  const [before, after] = [clean, mixed].map((folder, index) => {
    const model = join(models, `${index}.safetensors`);
    const { status, stderr } = run("calibrate", folder, "-o", model);
    assert.equal(status, 0, stderr);
    assert.deepEqual(named(stderr), folder === mixed ? ["3_2", "7_1"] : []);
    return json("compare", sample("1_1"), sample("1_2"), "--model", model).score;
  });
  near(after, before, 0.15 * before);

  const { stderr } = run("eval", mixed, "--threshold", 1000);
  assert.deepEqual(named(stderr), ["3_2", "7_1"]);
  assert.match(stderr, /a threshold of 1000 rejects most genuine pairs/);
  assert.doesNotMatch(run("eval", clean).stderr, /mislabelled|rejects most/);
});
