"""The installed wheel, held to the command."""

import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from importlib import metadata
from pathlib import Path

import numpy as np
import pytest
import ridgeprint
from PIL import Image
from ridgeprint import Gallery, RidgeprintError

ROOT = Path(__file__).parents[2]
COMMAND = ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "release/ridgeprint"
# The first two are one finger.
FIRST, SECOND, IMPOSTOR = (ROOT / f"web-demo/public/samples/{name}.png" for name in ["1_1", "1_2", "3_1"])
BLANK = np.full((300, 300), 255, np.uint8)

engine = ridgeprint.Engine()


def command(*arguments):
    return json.loads(
        subprocess.run([COMMAND, *arguments, "--json"], capture_output=True, check=False).stdout
    )


def test_the_readme_runs_outside_the_checkout(tmp_path):
    example = metadata.metadata("ridgeprint").get_payload().split("```python\n")[1].split("```")[0]
    (tmp_path / "first.png").write_bytes(FIRST.read_bytes())
    (tmp_path / "second.png").write_bytes(SECOND.read_bytes())
    match, _, found = subprocess.check_output(
        [sys.executable, "-c", example], cwd=tmp_path, text=True
    ).split()
    assert (match, found) == ("True", "ann")


def test_the_wheel_carries_its_types_and_notices(tmp_path):
    package = Path(ridgeprint.__file__).parent
    assert "site-packages" in package.parts
    assert (package / "py.typed").exists()
    assert "pyo3" in (package / "THIRD-PARTY-NOTICES.txt").read_text(encoding="utf-8")
    stubtest = [sys.executable, "-m", "mypy.stubtest", "--ignore-missing-stub", "ridgeprint._native"]
    subprocess.run(stubtest, cwd=tmp_path, check=True)


@pytest.mark.parametrize(("other", "matches"), [(SECOND, True), (IMPOSTOR, False)])
def test_a_comparison_is_the_commands(other, matches):
    result, expected = engine.compare(FIRST, other), command("compare", FIRST, other)
    assert result.match is bool(result) is expected["match"] is matches
    assert (result.score, result.cosine) == pytest.approx((expected["score"], expected["cosine"]))


def test_a_released_template_still_meets_images():
    released = ROOT / "tests/fixtures/templates/1_1.rpt"
    assert engine.compare(released, SECOND) == engine.compare(SECOND, released)
    assert engine.compare(SECOND, ridgeprint.Template.from_bytes(released.read_bytes())).match


def test_every_form_of_an_image_gives_one_template():
    image = Image.open(FIRST).convert("L")
    pixels, expected = np.asarray(image), engine.extract(FIRST)
    sideways = image.transpose(Image.Transpose.ROTATE_90)
    sideways.getexif()[0x112] = 6
    forms = [
        *(str(FIRST), FIRST.read_bytes(), bytearray(FIRST.read_bytes()), expected),
        *(
            pixels,
            np.asfortranarray(pixels),
            pixels / 255,
            pixels.astype(np.int64),
            pixels.astype(">u2") * 257,
        ),
        *(image, image.convert("RGB"), image.convert("P"), sideways, ridgeprint.decode(FIRST).to_pillow()),
    ]
    assert [engine.extract(form) == expected for form in forms] == [True] * len(forms)
    assert (expected.embedding.dtype, expected.embedding.shape) == (np.float32, (512,))
    assert np.linalg.norm(expected.embedding) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize(
    ("print", "options", "error", "message"),
    [
        (BLANK, {}, RidgeprintError, "blank"),
        (ROOT / "Makefile", {}, RidgeprintError, "Makefile: not a PNG"),
        (ROOT / "absent.png", {}, FileNotFoundError, "absent.png"),
        (FIRST, {"dpi": 72}, RidgeprintError, "72 dpi"),
        (FIRST, {"source": "scan"}, ValueError, "contact"),
        (np.zeros((3, 300, 300)), {}, ValueError, "shape"),
        (np.full((300, 300), np.nan), {}, ValueError, "from 0 to 1"),
        (None, {}, TypeError, "NoneType"),
    ],
)
def test_bad_input_names_its_cause(print, options, error, message):
    with pytest.raises(error, match=message):
        engine.extract(print, **options)


def test_a_batch_keeps_its_order_and_its_refusals():
    first, refusal, second = engine.extract_many(iter([FIRST, BLANK, SECOND]), return_errors=True)
    assert (first, second) == (engine.extract(FIRST), engine.extract(SECOND))
    assert pickle.loads(pickle.dumps(refusal)).code == "blank-image"
    with pytest.raises(RidgeprintError, match=r"^print 1: "):
        engine.extract_many([FIRST, BLANK])


def test_a_batch_lets_other_threads_run():
    # With this interval, a thread keeps the GIL until it gives it up.
    interval, batch, done = sys.getswitchinterval(), [FIRST.read_bytes()] * 40, []
    sys.setswitchinterval(1000)
    try:
        worker = threading.Thread(target=lambda: done.append(engine.extract_many(batch, threads=1)))
        worker.start()
        assert not done
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert len(done[0]) == 40


def extract_both(_):
    return engine.extract_many([FIRST, SECOND])


def test_batches_run_in_forked_processes():
    expected = extract_both(0)
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(extract_both, range(2)).get(60) == [expected, expected]


def test_a_score_matrix_holds_each_comparison():
    templates = engine.extract_many([FIRST, SECOND, IMPOSTOR])
    expected = np.array([[engine.compare(a, b).score for b in templates] for a in templates], np.float32)
    assert np.array_equal(engine.score_matrix(templates * 30), np.tile(expected, (30, 30)))
    assert np.array_equal(engine.score_matrix([FIRST, SECOND], templates), expected[:2])
    assert engine.score_matrix(templates, []).shape == (3, 0)


def test_an_analysis_gives_records_that_match_the_finger():
    analysis = engine.analyse(FIRST)
    assert len(analysis.minutiae) == analysis.iso[27] > 10
    assert analysis.aligned.pixels.ndim == 2
    for record in [analysis.iso, analysis.ansi]:
        [finger] = engine.extract_fingers(record)
        assert finger.templates[0].is_record
        assert engine.compare(record, FIRST).match
        assert not engine.compare(record, IMPOSTOR).match


@pytest.mark.parametrize("name", [None, "staff.rpg"])
def test_a_gallery_adds_all_or_nothing_and_finds_the_finger(tmp_path, name):
    gallery = Gallery(engine, name and tmp_path / name)
    gallery.add_many({"ann": FIRST, "bob": IMPOSTOR})
    with pytest.raises(RidgeprintError, match="taken"):
        gallery.add_many([("cat", SECOND), ("ann", SECOND)])
    assert (len(gallery), "cat" in gallery, gallery.get("ann")) == (2, False, engine.extract(FIRST))
    assert [(hit.id, hit.match) for hit in gallery.search(SECOND)] == [("ann", True), ("bob", False)]
    assert [gallery.remove("ann"), gallery.remove("ann")] == [True, False]
    assert not any(gallery.search(SECOND))


def test_a_person_has_several_fingers_that_nobody_else_may_enrol():
    gallery = Gallery(engine)
    gallery.enroll("ann", [FIRST], finger="right-index")
    assert sorted(gallery.enroll("ann", [IMPOSTOR], finger="left-index")) == ["left-index", "right-index"]
    assert gallery.verify("ann", SECOND).match
    with pytest.raises(RidgeprintError) as refusal:
        gallery.enroll("bob", [SECOND])
    assert (refusal.value.code, list(gallery)) == ("duplicate-finger", ["ann"])


def test_the_command_shares_an_open_gallery(tmp_path):
    path = tmp_path / "staff.rpg"
    gallery = Gallery(engine, path)
    gallery.add("bob", IMPOSTOR)
    assert command("index", path, FIRST)["entries"] == len(gallery) == 2
    assert gallery.search(SECOND)[0].id == "1_1"


def test_a_released_gallery_is_searched_with_its_own_model(tmp_path):
    path = tmp_path / "released.rpg"
    path.write_bytes((ROOT / "tests/fixtures/gallery.rpg").read_bytes())
    assert Gallery(engine, path).search(SECOND)[0].id == command("search", path, SECOND)[0]["id"]
