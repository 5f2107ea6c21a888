"""Time the compiler on users' files, against a file that only uses Eigen/Core.

Run: python benchmarks/compile_time [FILE ...]
The compiler is CXX, and CXXFLAGS are added to its flags.
"""

import argparse
import os
import resource
import shlex
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
FILES = {
    "fit": "Fits and scores",
    "search": "Loads, scores and searches",
    "search_any": "The same, for a model of any type",
}
FLAGS = ["-std=c++23", "-O2", "-march=native", "-fopenmp", "-DNDEBUG"]


def processor_seconds() -> float:
    """Return the time that all ended child processes have used."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def compile_time(name: str, repeats: int, *flags: str) -> float:
    """Return the least processor time in which the file compiles."""
    command = shlex.split(os.environ.get("CXX", "g++")) + FLAGS
    command += shlex.split(os.environ.get("CXXFLAGS", ""))
    command += [*flags, f"-I{HERE.parents[1] / 'include'}", "-isystem/usr/include/eigen3"]
    command += ["-c", str(HERE / f"{name}.cpp"), "-o", os.devnull]
    times = []
    for _ in range(repeats):
        start = processor_seconds()
        subprocess.run(command, check=True)
        times.append(processor_seconds() - start)
    return min(times)


def main() -> None:
    """Print a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", default=list(FILES), help=", ".join(FILES))
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()

    # Every ratio rests on this short time, so it is always repeated.
    unit = compile_time("eigen", max(arguments.repeats, 3))
    print("| File | Headers alone | With `sca::precompiled` |\n|---|---:|---:|")
    print(f"| Only `Eigen/Core` | {unit:.1f} s | |", flush=True)
    for name in arguments.files:
        alone = compile_time(name, arguments.repeats)
        precompiled = compile_time(name, arguments.repeats, "-DSCA_PRECOMPILED")
        cells = [f"{seconds:.1f} s, {seconds / unit:.1f} times" for seconds in (alone, precompiled)]
        print(f"| {FILES[name]} | {cells[0]} | {cells[1]} |", flush=True)


if __name__ == "__main__":
    main()
