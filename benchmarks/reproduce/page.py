"""Rewrites the parts of docs/results.md between `<!-- begin NAME -->` and `<!-- end -->`."""

import re
from pathlib import Path

from . import tables
from .cache import Cache
from .experiments import LAYOUTS
from .summary import MISSING


def pictures(page: Path, captions: dict[str, str]) -> str:
    links = (
        f"![{caption}](images/{name}.png)"
        for name, caption in captions.items()
        if (page.parent / "images" / f"{name}.png").exists()
    )
    return "\n\n".join(links) or "Not run."


def merged(new: str, old: str) -> str:
    """A cell that has not been measured keeps the figure that its row had."""
    earlier = {row.split("|")[1]: row.split("|") for row in old.splitlines() if row.startswith("|")}

    def merge(row: str) -> str:
        cells = row.split("|")
        before = earlier.get(cells[1], []) if row.startswith("|") else []
        if len(before) != len(cells):
            return row
        both = zip(cells, before, strict=True)
        return "|".join(kept if cell.strip() == MISSING else cell for cell, kept in both)

    return "\n".join(map(merge, new.splitlines()))


def rewrite(page: Path, cache: Cache) -> None:
    contents = {
        "synthetic": tables.synthetic(cache),
        "mnist": tables.mnist(cache),
        "by_pair": tables.by_pair(cache),
        "by_paper_accuracy": tables.by_paper(cache, "accuracy"),
        "by_paper_auc": tables.by_paper(cache, "auc"),
        "cora": tables.cora(cache),
        "calibration": tables.calibration(cache),
        "unseen": tables.unseen(cache),
    }
    blocks = {name: tables.markdown(table) for name, table in contents.items()}
    blocks["figure2"] = pictures(
        page, {f"metrics-{layout}": f"True and learned {layout} metrics" for layout in LAYOUTS}
    )
    blocks["figure3"] = pictures(page, {"signatures": "The links' signatures by section"})
    text = re.sub(
        r"(<!-- begin (\w+) -->)(.*?)<!-- end -->",
        lambda match: f"{match[1]}\n\n{merged(blocks[match[2]], match[3])}\n\n<!-- end -->",
        page.read_text("utf-8"),
        flags=re.DOTALL,
    )
    page.write_text(text, "utf-8")
