"""Telling what a write to the knowledge did."""

from collections.abc import Mapping
from typing import Any

SHOWN_CHARACTERS = 80


def describe_write(result: Mapping[str, Any], dry_run: bool = False) -> list[str]:
    counts = ", ".join(f"{result[kind]:,} {kind}" for kind in ("added", "replaced", "removed", "unchanged"))
    if dry_run:
        return [*map(_difference, result["preview"]), f"Dry run, nothing stored: {counts}."]
    lines = [f"{counts}."]
    if result["change_id"] is not None:
        lines.append(undo_hint(result["change_id"]))
    if result["update_id"] is not None:
        lines.append(f"Update {result['update_id']} learns from it in the background.")
    return lines


def undo_hint(change_id: int) -> str:
    return f"Undo with: tripletalk facts undo {change_id}"


def _difference(difference: Mapping[str, Any]) -> str:
    before, after = (_brief(" | ".join(difference[side])) for side in ("before", "after"))
    sign, values = ("~", f"{before} -> {after}") if before and after else ("+", after) if after else ("-", before)
    return f"  {sign} {_brief(difference['entity'])} / {_brief(difference['attribute'])}: {values}"


def _brief(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= SHOWN_CHARACTERS else line[: SHOWN_CHARACTERS - 1] + "…"
