"""Generated person records, with households, typing errors, gaps and duplicates."""

import random
import string
import sys
from collections.abc import Callable
from itertools import accumulate
from pathlib import Path

import numpy as np
import pandas as pd

COLUMNS = ("first_name", "surname", "born", "street", "city", "postcode", "phone", "email")

# Chosen from the columns as a user of Splink would: each is selective, and no error breaks all.
BLOCKING = (
    ("first_name", "surname"),
    ("surname", "born"),
    ("first_name", "born"),
    ("born", "city"),
    ("first_name", "postcode"),
    ("surname", "postcode"),
    ("street", "city"),
    ("phone",),
    ("email",),
)

RECORDS_A_PERSON = {1: 70, 2: 20, 3: 6, 4: 3, 8: 1}  # With the percentage of people.
PEOPLE_A_HOUSEHOLD = {1: 55, 2: 28, 3: 11, 4: 6}
TYPO, GAP, MOVED, RENAMED, SWAPPED = 0.15, 0.1, 0.15, 0.04, 0.03
LABELS = 5000


class Population:
    """Names and places follow Zipf's law, so that some are shared by thousands."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.first_name = self.zipf(5_000, 10)
        self.surname = self.zipf(100_000, 20)
        self.road = self.zipf(20_000, 20)
        self.city = self.zipf(2_000, 3)

    def zipf(self, count: int, flatness: int) -> Callable[[], str]:
        pick = self.random.choice
        onsets = [*"bcdfghjklmnprstvwz", "br", "ch", "st", "th", "sh", "gr"]

        def word() -> str:
            parts = (pick(onsets) + pick("aeiou") + pick(["", "", *"nrls"]) for _ in range(3))
            return "".join(list(parts)[: pick([2, 2, 3])]).title()

        words = [word() for _ in range(count)]
        weights = list(accumulate(1 / (rank + flatness) for rank in range(count)))
        return lambda: self.random.choices(words, cum_weights=weights)[0]

    def count(self, shares: dict[int, int]) -> int:
        return self.random.choices(list(shares), list(shares.values()))[0]

    def home(self) -> dict[str, str]:
        draw, city = self.random.randrange, self.city()
        kind = self.random.choice(["Street", "Road", "Lane", "Avenue"])
        return {
            "street": f"{1 + int(self.random.expovariate(0.02))} {self.road()} {kind}",
            "city": city,
            "postcode": f"{city[:2].upper()}{draw(1, 30)} {draw(10)}{chr(65 + draw(26))}",
            "phone": f"0{draw(100, 1000)}-{draw(1000):03}-{draw(10000):04}",
        }

    def person(self, surname: str, home: dict[str, str]) -> dict[str, str]:
        draw, first = self.random.randrange, self.first_name()
        name = self.random.choice([f"{first}.{surname}", f"{first[0]}{surname}{draw(100)}"])
        return home | {
            "first_name": first,
            "surname": surname,
            "born": f"{draw(1935, 2010)}-{draw(1, 13):02}-{draw(1, 29):02}",
            "email": f"{name}@mail{draw(5)}.example".lower(),
        }

    def typo(self, column: str, text: str) -> str:
        if column == "born":
            at = self.random.choice([2, 3, 6, 9])
            return text[:at] + self.random.choice("12" if at == 6 else "345678") + text[at + 1 :]
        at = self.random.randrange(len(text) - 1)
        key = self.random.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
        here, following = text[at], text[at + 1]
        typed = [following, key + following, here + key + following, following + here]
        return text[:at] + self.random.choice(typed) + text[at + 2 :]

    def record(self, person: dict[str, str], is_copy: bool) -> list[str]:
        chance, cells = self.random.random, dict(person)
        if is_copy and chance() < MOVED:
            cells |= self.home()
        if is_copy and chance() < RENAMED:
            cells["surname"] = self.surname()
        if is_copy and chance() < SWAPPED:
            cells["first_name"], cells["surname"] = cells["surname"], cells["first_name"]
        for column in COLUMNS:
            if chance() < GAP * (3 if column in ("phone", "email") else 1):
                cells[column] = ""
            elif is_copy and chance() < TYPO:
                cells[column] = self.typo(column, cells[column])
        return [cells[column] for column in COLUMNS]

    def table(self, size: int) -> pd.DataFrame:
        rows: list[list[object]] = []
        while len(rows) < size:
            surname, home = self.surname(), self.home()
            for _ in range(self.count(PEOPLE_A_HOUSEHOLD)):
                person, number = self.person(surname, home), len(rows)
                for copy in range(self.count(RECORDS_A_PERSON)):
                    rows.append([number, *self.record(person, copy > 0)])
        rows = rows[:size]
        self.random.shuffle(rows)
        return pd.DataFrame(rows, columns=["person", *COLUMNS]).rename_axis("id")


def pairs_that_agree(table: pd.DataFrame, columns: tuple[str, ...]) -> np.ndarray:
    """Each pair is first * len(table) + second, with the lower row first."""
    cells = table[list(columns)]
    keys = cells[(cells != "").all(axis=1)].reset_index()
    both = keys.merge(keys, on=list(columns)).query("id_x < id_y")
    return np.asarray(both.id_x * len(table) + both.id_y)


def write(folder: Path, size: int, seed: int) -> None:
    """Writes people.csv, every true match, and labels for a sample of the blocked pairs."""
    table = Population(seed).table(size)
    blocked = np.unique(np.concatenate([pairs_that_agree(table, rule) for rule in BLOCKING]))
    truth = pairs_that_agree(table, ("person",))
    sample = np.random.default_rng(seed).choice(blocked, LABELS, replace=False)
    labels = {"first": sample // size, "second": sample % size, "label": np.isin(sample, truth) * 1}
    folder.mkdir(parents=True, exist_ok=True)
    table[list(COLUMNS)].to_csv(folder / "people.csv")
    pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False)
    np.savez(folder / "pairs.npz", truth=truth, blocked=blocked)


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
