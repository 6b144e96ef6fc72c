"""The crates depend on each other as docs/architecture.md draws them."""

import re

import pytest
from support import ROOT

ROWS = re.findall(r"(?m)^\| (`.*?`) \|", (ROOT / "docs/architecture.md").read_text())
LEVELS = {name: level for level, row in enumerate(ROWS) for name in re.findall(r"`(\w+)/?`", row)}
MANIFESTS = {
    path.parent.name: path.read_text()
    for path in [*ROOT.glob("crates/*/Cargo.toml"), ROOT / "nodes/Cargo.toml"]
}


def needs(crate):
    """Directly or not, and leaving out what only its tests need."""
    manifest = re.sub(r"(?s)\[dev-dependencies\].*?(?=\n\[|\Z)", "", MANIFESTS[crate])
    direct = set(re.findall(r"(?m)^headland-(\w+)", manifest))
    return direct.union(*map(needs, direct))


def test_each_crate_depends_only_on_those_above_it():
    assert sorted(LEVELS) == sorted(MANIFESTS)
    upward = [(it, need) for it in LEVELS for need in needs(it) if LEVELS[need] >= LEVELS[it]]
    assert upward == []


@pytest.mark.parametrize(
    ("crate", "stranger"),
    [("physics", "render"), ("render", "physics"), ("autonomy", "sim"), ("twin", "sim")],
)
def test_what_is_kept_apart_stays_apart(crate, stranger):
    assert "model" in needs(crate)
    assert stranger not in needs(crate)


def test_only_the_nodes_link_ros():
    assert [it for it, manifest in MANIFESTS.items() if re.search("(?m)^r2r", manifest)] == [
        "nodes"
    ]
