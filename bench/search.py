"""Times `ridgeprint bench-search` and then FAISS, each on one core and over the same vectors.

    pip install faiss-cpu numpy
    python3 bench/search.py DIR... --distractors DIR --size 1000000
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np

COMMAND = Path(__file__).parent.parent / "target/release/ridgeprint"
TOP = 50
QUERIES = 100


def unit_rows(path: Path) -> np.ndarray:
    rows = np.load(path).astype(np.float32)
    faiss.normalize_L2(rows)
    return rows


def timing(index: faiss.Index, vectors: np.ndarray, probes: np.ndarray) -> dict[str, float]:
    index.train(vectors)
    index.add(vectors)
    times = []
    for probe in probes[:: max(1, len(probes) // QUERIES)]:
        started = time.perf_counter()
        index.search(probe[None], TOP)
        times.append(1e3 * (time.perf_counter() - started))
    return {"median_ms": float(np.median(times)), "p95_ms": float(np.percentile(times, 95))}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        command = [COMMAND, "bench-search", *sys.argv[1:], "--output", folder, "--json"]
        results = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
        vectors, probes = (unit_rows(Path(folder, name)) for name in ("embeddings.npy", "probes.npy"))
    faiss.omp_set_num_threads(1)
    for name in ("Flat", "SQ8"):
        baseline = timing(faiss.index_factory(vectors.shape[1], name, faiss.METRIC_INNER_PRODUCT), vectors, probes)
        results[f"faiss {name}"] = baseline | {"times_our_search": baseline["median_ms"] / results["search"]["median_ms"]}
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    main()
