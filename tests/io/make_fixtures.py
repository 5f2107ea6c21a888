"""Write tests/io/fixtures with the libraries that users save their data from.

Run: python tests/io/make_fixtures.py
"""

import gzip
import struct
from pathlib import Path

import numpy as np
import pandas as pd  # type: ignore[import-untyped]
from scipy import io, sparse  # type: ignore[import-untyped]
from sklearn.datasets import dump_svmlight_file  # type: ignore[import-untyped]

OUT = Path(__file__).parent / "fixtures"
VALUES = np.array([[1.5, 0, -2], [0, 0.25, 0], [3, 4, 1024], [0, 0, 0]])
COUNTS = np.arange(12).reshape(4, 3)
CLASSES = np.array([7, 0, 7, 100000])
NAMES = ["cat", "dög 犬", "cat", "a, b"]


def write_arrays() -> None:
    """Write .npy and IDX files."""
    np.save(OUT / "values_f8.npy", VALUES)
    np.save(OUT / "values_f2.npy", VALUES.astype("f2"))
    np.save(OUT / "values_fortran.npy", np.asfortranarray(VALUES.astype(">f4")))
    with (OUT / "values_v2.npy").open("wb") as file:
        np.lib.format.write_array(file, VALUES, version=(2, 0))
    np.save(OUT / "counts_i2.npy", COUNTS.astype("i2").reshape(4, 1, 3))
    np.save(OUT / "classes_i8.npy", CLASSES)
    np.save(OUT / "classes_f4.npy", CLASSES.astype("f4"))
    np.save(OUT / "names.npy", np.array(NAMES))
    np.save(OUT / "complex.npy", VALUES.astype("c8"))
    idx = struct.pack(">4B3I", 0, 0, 8, 3, 4, 3, 1) + COUNTS.astype("u1").tobytes()
    (OUT / "counts.idx.gz").write_bytes(gzip.compress(idx, mtime=0))
    idx = struct.pack(">4BI", 0, 0, 12, 1, 4) + CLASSES.astype(">i4").tobytes()
    (OUT / "classes.idx").write_bytes(idx)


def write_sparse() -> None:
    """Write Matrix Market and LIBSVM files."""
    square = VALUES[:3]
    io.mmwrite(OUT / "values_array.mtx", VALUES)
    io.mmwrite(OUT / "values_coordinate.mtx", sparse.coo_array(VALUES))
    io.mmwrite(OUT / "pattern.mtx", sparse.coo_array(VALUES), field="pattern")
    for name, matrix in ("symmetric", square + square.T), ("skew", square - square.T):
        io.mmwrite(OUT / f"{name}_array.mtx", matrix)
        io.mmwrite(OUT / f"{name}_coordinate.mtx", sparse.coo_array(matrix))
    dump_svmlight_file(VALUES, CLASSES, str(OUT / "values.svm"), query_id=[1, 1, 2, 2])
    dump_svmlight_file(VALUES, CLASSES, str(OUT / "from_one.svm"), zero_based=False)


def write_archives() -> None:
    """Write .npz and .fvecs files."""
    for layout in "csr", "csc", "coo":
        sparse.save_npz(OUT / f"values_{layout}.npz", sparse.coo_matrix(VALUES).asformat(layout))
    np.savez(OUT / "values_savez.npz", X=VALUES, y=CLASSES)
    (OUT / "values.fvecs").write_bytes(b"".join(struct.pack("<i3f", 3, *row) for row in VALUES))


def write_tables() -> None:
    """Write text tables."""
    frame = pd.DataFrame(VALUES, columns=["x", "y", "z"])
    frame.to_csv(OUT / "values_index.csv")
    frame.to_csv(OUT / "values_german.csv", sep=";", decimal=",", index=False)
    pd.DataFrame(VALUES).to_csv(OUT / "values_unnamed.csv", index=False)
    np.savetxt(OUT / "values_savetxt.txt", VALUES, header="x y z")
    np.savetxt(OUT / "classes_savetxt.txt", CLASSES)
    pd.Series(NAMES).to_csv(OUT / "names_index.csv")
    pd.Series(["a", None, "b", "a"], name="y").to_csv(OUT / "gaps.csv", index=False)
    pairs = [[0, 1, 1], [2, 3, 0]]
    pd.DataFrame(pairs).to_csv(OUT / "pairs_index.csv")
    np.savetxt(OUT / "pairs_savetxt.txt", pairs)


if __name__ == "__main__":
    OUT.mkdir(exist_ok=True)
    write_arrays()
    write_sparse()
    write_archives()
    write_tables()
