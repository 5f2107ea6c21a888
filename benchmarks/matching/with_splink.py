"""Splink's run, from the files of people.py in a folder to splink.csv there."""

import sys
from pathlib import Path

import duckdb
import splink.comparison_level_library as level
import splink.comparison_library as compare
from splink import DuckDBAPI, Linker, SettingsCreator, block_on

from .people import BLOCKING

# Pairs this unlikely are written too, so that Splink can be given its best threshold afterwards.
LEAST_PROBABILITY = 0.05


def home() -> compare.CustomComparison:
    """All that a household shares, in one: Splink takes comparisons to be independent."""
    phone = level.LevenshteinLevel("phone", 2)
    street = level.JaroWinklerLevel("street", 0.92)
    postcode = level.ExactMatchLevel("postcode")
    city = level.ExactMatchLevel("city")
    return compare.CustomComparison(
        output_column_name="home",
        comparison_levels=[
            level.And(*map(level.NullLevel, ("street", "city", "postcode", "phone"))),
            level.Or(phone, level.And(street, level.Or(postcode, city))),
            street,
            postcode,
            city,
            level.ElseLevel(),
        ],
    )


def main(folder: Path, threads: int) -> None:
    connection = duckdb.connect(config={"threads": threads})
    people = connection.read_csv(folder / "people.csv", dtype={"born": "text", "phone": "text"})
    people.to_table("people")
    labels = connection.read_csv(folder / "labels.csv").filter("label = 1")
    labels.select('"first" as id_l, "second" as id_r').to_table("labels")

    settings = SettingsCreator(
        link_type="dedupe_only",
        unique_id_column_name="id",
        blocking_rules_to_generate_predictions=[block_on(*rule) for rule in BLOCKING],
        comparisons=[
            compare.NameComparison("first_name"),
            compare.NameComparison("surname"),
            compare.DateOfBirthComparison("born", input_is_string=True),
            home(),
            compare.EmailComparison("email"),
        ],
        retain_matching_columns=False,
    )
    database = DuckDBAPI(connection)
    linker = Linker(database.register("people"), settings, log_level="ERROR")
    certain = [block_on("first_name", "surname", "born"), block_on("email", "born")]
    linker.training.estimate_probability_two_random_records_match(certain, recall=0.5)
    linker.training.estimate_u_using_random_sampling(max_pairs=1e6, seed=0)
    linker.training.estimate_m_from_pairwise_labels("labels")
    found = linker.inference.predict(threshold_match_probability=LEAST_PROBABILITY)
    columns = 'id_l as "first", id_r as "second", match_probability as probability'
    found.as_duckdbpyrelation().select(columns).to_csv(str(folder / "splink.csv"))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
