"""Times `ridgeprint bench-search` and then FAISS, each on one core and over the same vectors.

pip install faiss-cpu numpy
python3 bench/search.py DIR... --distractors DIR --size 1000000
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np

COMMAND = Path(__file__).parent.parent / "target/release/ridgeprint"
TOP = 50
TIMED_QUERIES = 60
TRAINING_VECTORS = 50_000
# Each index, with the settings to try, from the fastest to the most thorough.
INDEXES = {
    "Flat": [""],
    "IVF1024,PQ128x4fs,RFlat": [f"nprobe={lists},k_factor_rf=8" for lists in (32, 64, 128, 256, 512, 1024)],
    "HNSW16": [f"efSearch={effort}" for effort in (64, 128, 256, 512, 1024, 2048, 4096, 8192)],
}


def unit_rows(path: Path) -> np.ndarray:
    rows: np.ndarray = np.load(path).astype(np.float32)
    faiss.normalize_L2(rows)
    return rows


def timing(index: faiss.Index, probes: np.ndarray) -> dict[str, float]:
    times = []
    for probe in probes[:: max(1, len(probes) // TIMED_QUERIES)]:
        started = time.perf_counter()
        index.search(probe[None], TOP)
        times.append(1e3 * (time.perf_counter() - started))
    return {"median_ms": float(np.median(times)), "p95_ms": float(np.percentile(times, 95))}


def at_recall(
    name: str, vectors: np.ndarray, probes: np.ndarray, mates: np.ndarray, recall: float
) -> dict[str, float | str]:
    """The fastest setting that shortlists that share of the mates, or else the most thorough."""
    faiss.omp_set_num_threads(os.cpu_count() or 1)
    started, index = (
        time.perf_counter(),
        faiss.index_factory(vectors.shape[1], name, faiss.METRIC_INNER_PRODUCT),
    )
    index.train(vectors[:: max(1, len(vectors) // TRAINING_VECTORS)])
    index.add(vectors)
    built = time.perf_counter() - started
    for setting in INDEXES[name]:
        faiss.ParameterSpace().set_index_parameters(index, setting)
        found = float((index.search(probes, TOP)[1] == mates[:, None]).any(axis=1).mean())
        if found >= recall:
            break
    faiss.omp_set_num_threads(1)
    return {"setting": setting, "build_s": built, "mates_shortlisted": found, **timing(index, probes)}


def main() -> None:
    """`FAISS_INDEXES` may name some of the indexes, with semicolons between them."""
    with tempfile.TemporaryDirectory() as folder:
        command = [str(COMMAND), "bench-search", *sys.argv[1:], "--output", folder, "--json"]
        results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        vectors, probes = (unit_rows(Path(folder, name)) for name in ("embeddings.npy", "probes.npy"))
        mates = np.load(Path(folder, "mates.npy"))
    for name in os.environ.get("FAISS_INDEXES", ";".join(INDEXES)).split(";"):
        results[f"faiss {name}"] = at_recall(name, vectors, probes, mates, results["mates_shortlisted"])
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
