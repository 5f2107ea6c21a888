"""Checks `sca query` against rdflib on seeded random queries, and times both."""

import argparse
import csv
import gzip
import io
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

import rdflib

BASE = "http://example.org/"
XSD = "http://www.w3.org/2001/XMLSchema#"
TYPE = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type>"
MAX_ROWS = 20_000  # rdflib takes minutes over a larger answer.

# Each literal as a file has it, and as a query may.
LITERALS = {
    '"plain"': "'plain'",
    '"plain"@en-gb': '"plain"@EN-GB',
    r'"a \"b\", \\ \nc"': r"""'''a "b", \\ \nc'''""",
    r'"caf\u00E9 # ."': '"café # ."',
    '""': "''",
    f'"{BASE}e0"': f'"{BASE}e0"',
    f'"-7"^^<{XSD}integer>': "-7",
    f'"1.5"^^<{XSD}decimal>': "1.5",
    f'"true"^^<{XSD}boolean>': "true",
    f'"2020-01-02"^^<{XSD}date>': '"2020-01-02"^^xsd:date',
}

Triple = tuple[str, ...]
Rows = Counter[tuple[str, ...]]


def small_graph(chance: random.Random) -> list[Triple]:
    """Has literals, blank nodes, loops, repeats, and predicates that are subjects too."""
    predicates = [f"<{BASE}p{k}>" for k in range(3)] + [TYPE]
    nodes = [f"<{BASE}e{k}>" for k in range(6)] + ["_:b1", "_:other", *predicates[:2]]
    objects = nodes * 2 + list(LITERALS)
    return [tuple(map(chance.choice, (nodes, predicates, objects))) for _ in range(120)]


def real_graph(name: str) -> list[Triple]:
    folder = Path(os.environ["SCA_DATA_DIR"]) / name
    plain, zipped = folder / "triples.tsv", folder / "train.txt.gz"
    text = plain.read_bytes() if plain.exists() else gzip.decompress(zipped.read_bytes())
    return [tuple(f"<{BASE}{id}>" for id in line.split()) for line in text.decode().splitlines()]


def spelled(term: str, chance: random.Random) -> str:
    if chance.random() < 0.3:
        return term
    if term.startswith(f"<{BASE}"):
        return "ex:" + term[len(BASE) + 1 : -1]
    return "a" if term == TYPE else LITERALS.get(term, term)


def random_query(
    triples: list[Triple], near: dict[str, list[Triple]], chance: random.Random
) -> str:
    """Turns some terms of a few connected triples into variables, and spoils a few others."""
    chosen = [chance.choice(triples)]
    for _ in range(chance.randrange(4)):
        chosen.append(chance.choice(near[chance.choice(chance.choice(chosen)[::2])]))
    predicates = {triple[1] for triple in chosen}
    names: dict[str, str] = {}
    for k, term in enumerate(dict.fromkeys(term for triple in chosen for term in triple)):
        if term in predicates:
            names[term] = f"?v{k}" if chance.random() < 0.2 else spelled(term, chance)
        elif term.startswith("_:") or chance.random() < 0.6:
            names[term] = chance.choice([f"?v{k}"] * 6 + [f"_:n{k}", "?twice"])
        else:
            other = chance.choice(triples)[2] if chance.random() < 0.1 else term
            names[term] = "[]" if other.startswith("_:") else spelled(other, chance)

    body = ""
    last: Triple = ("", "", "")
    for triple in chosen:
        shared = 0 if triple[0] != last[0] else 1 if triple[1] != last[1] else 2
        body += (" . ", " ; ", ", ")[shared] if body else ""
        body += " ".join(names[term] for term in triple[shared:])
        last = triple
    variables = sorted({name for name in names.values() if name.startswith("?")})
    prologue = f"PREFIX ex: <{BASE}> prefix xsd: <{XSD}>"
    if not variables or chance.random() < 0.1:
        return f"{prologue} ASK {{ {body} }}"
    some = " ".join(chance.sample(variables, chance.randint(1, len(variables))))
    select = chance.choice(["SELECT", "select distinct"]) + " " + chance.choice(["*", some])
    limit = f" LIMIT {chance.randrange(20)}" if chance.random() < 0.2 else ""
    return f"{prologue} {select} WHERE {{ {body} }}{limit}"


def as_id(term: Any, labels: dict[Any, str]) -> str:
    if not isinstance(term, rdflib.Literal):
        return labels.get(term, str(term))
    text = str(term).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    suffix = f"^^<{term.datatype}>" if term.datatype else ""
    return f'"{text}"' + (f"@{term.language}" if term.language else suffix)


def agrees(graph: Any, labels: dict[Any, str], query: str, printed: str) -> bool:
    header, *rows = csv.reader(io.StringIO(printed))
    unlimited, _, limit = query.partition(" LIMIT ")
    result = graph.query(unlimited)
    if result.type == "ASK":
        return bool(rows == [["true", "1", "1"] if result.askAnswer else ["false", "", "0"]])
    theirs: Rows = Counter(tuple(as_id(row[v], labels) for v in header[:-2]) for row in result)
    ours: Rows = Counter(tuple(row[:-2]) for row in rows if row[-2:] == ["1", "1"])
    # Under a LIMIT, any that many of the answers are right.
    count = min(theirs.total(), int(limit or MAX_ROWS))
    same_columns = set(header[:-2]) == set(map(str, result.vars))
    return same_columns and ours <= theirs and ours.total() == len(rows) == count


def output_of(*command: object, text: str = "") -> str:
    words = list(map(str, command))
    return subprocess.run(words, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def main(folder: Path) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["check", "time"])
    parser.add_argument("graph", help="small, or a folder of SCA_DATA_DIR")
    parser.add_argument("count", type=int, help="of queries")
    parser.add_argument("--build", type=Path, default=Path("build/default"))
    given = parser.parse_args()
    sca, timer = given.build / "bin/sca", given.build / "benchmarks/queries"

    chance = random.Random(0)
    triples = small_graph(chance) if given.graph == "small" else real_graph(given.graph)
    file, model = folder / "graph.nt", folder / "model.json"
    file.write_text("".join(" ".join(triple) + " .\n" for triple in triples))
    near: dict[str, list[Triple]] = {}
    for triple in triples:
        for term in triple[::2]:
            near.setdefault(term, []).append(triple)

    drawn = [random_query(triples, near, chance) for _ in range(given.count)]
    unlimited = "\n".join(query.partition(" LIMIT ")[0].replace("distinct", "") for query in drawn)
    sizes = [
        line.split()[1] for line in output_of(timer, "time", file, text=unlimited).splitlines()
    ]
    queries = [q for q, n in zip(drawn, sizes, strict=True) if n.isdigit() and int(n) <= MAX_ROWS]
    refused = sum(not size.isdigit() for size in sizes)
    print(f"{len(queries)} of {len(drawn)} queries kept; {sizes.count('0')} have no answer.")
    print(f"Left out: {refused} refused, {len(drawn) - len(queries) - refused} too large.")

    start = time.perf_counter()
    blanks: dict[str, Any] = {}
    graph = rdflib.Graph().parse(file, format="nt", bnode_context=blanks)
    loading = time.perf_counter() - start
    if given.mode == "time":
        theirs = []
        for query in queries:
            start = time.perf_counter()
            list(graph.query(query))
            theirs.append(time.perf_counter() - start)
        lines = output_of(timer, "time", file, text="\n".join(queries)).splitlines()
        ours = [float(line.split()[0]) for line in lines]
        start = time.perf_counter()
        for query in queries[:20]:
            output_of(sca, "query", "--triples", file, "--query", query)
        whole = (time.perf_counter() - start) / len(queries[:20])
        for name, times in (("sca", ours), ("rdflib", theirs)):
            print(f"{name}: median {statistics.median(times) * 1e3:.3f} ms, all {sum(times):.3f} s")
        print(
            f"Load and one query: sca {whole:.3f} s, rdflib {loading + sum(theirs[:20]) / 20:.3f} s"
        )
        return 0

    quick = ["--rank", 2, "--max-iterations", 1, "--holdout", "none", "--quiet"]
    output_of(sca, "factorize", "--triples", file, "--model", model, *quick)
    labels = {node: f"_:{label}" for label, node in blanks.items()}
    wrong = 0
    for k, query in enumerate(queries):
        fitted = ["--model", model, "--min-probability", 1] if k % 2 else []
        printed = output_of(sca, "query", "--triples", file, "--query", query, *fitted)
        if not agrees(graph, labels, query, printed):
            wrong += 1
            print("Differs:", query)
    print(f"{wrong} differ.")
    return int(wrong > 0)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
