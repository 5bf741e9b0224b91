"""The experiment's tables and plot."""

import math
import statistics

from experiment_domain import DOMAINS
from experiment_rows import HUMAN, NONE, PASSAGES, ROWS, SLOTS_OFF, TRIPLES, UNTUNED
from matplotlib.figure import Figure
from metrics import table

COLUMNS = {
    "perplexity": ("Perplexity", ".2f"),
    "gap": ("Gap closed", ".0%"),
    "coverage": ("Coverage", ".2f"),
    "new_topic": ("New topic", ".0%"),
    "old_topic": ("Old topic", ".1%"),
    "no_topic": ("No topic", ".0%"),
    "bleu": ("BLEU-4", ".1f"),
    "distinct": ("Distinct-2", ".2f"),
    "valid": ("Valid, raw", ".1%"),
    "served": ("Valid, as served", ".1%"),
    "old_perplexity": ("Old perplexity", ".2f"),
    "forgetting": ("Its rise", "+.1%"),
}


def averaged(runs):
    """Perplexities are averaged as logarithms."""
    return {
        key: (statistics.geometric_mean if "perplexity" in key else statistics.fmean)(run[key] for run in runs)
        for key in COLUMNS
        if all(key in run for run in runs)
    }


def seeds_of(results, name, row):
    return [figures for key, figures in results.items() if key[:3] == ("row", name, row)]


def domain_rows(results, name):
    """Each run is set against the no-update and human runs of its own seed."""
    rows, none, human = {}, seeds_of(results, name, NONE), seeds_of(results, name, HUMAN)
    for row in ROWS:
        runs = seeds_of(results, name, row)
        for run, before, best in zip(runs, none, human, strict=False) if row not in (UNTUNED, SLOTS_OFF) else ():
            gained, gap = (math.log(before["perplexity"] / one["perplexity"]) for one in (run, best))
            run |= {"gap": gained / gap, "forgetting": run["old_perplexity"] / before["old_perplexity"] - 1}
        rows[row] = averaged(runs)
    return rows


def shipped_rows(results):
    rows = {}
    for row in (NONE, TRIPLES, PASSAGES):
        runs = [(results["shipped", name, row], results["shipped", name, NONE]) for name in DOMAINS]
        rises = [run | {"forgetting": run["old_perplexity"] / none["old_perplexity"] - 1} for run, none in runs]
        rows[row] = averaged(rises) | {name: run["perplexity"] for name, run in zip(DOMAINS, rises, strict=True)}
    return rows


def report(results, folder):
    by_domain = {name: domain_rows(results, name) for name in DOMAINS}
    means = {row: averaged([rows[row] for rows in by_domain.values()]) for row in ROWS}
    each = {name: (name, ".2f") for name in DOMAINS}
    spread = {
        row: {name: " ".join(f"{run['perplexity']:.2f}" for run in seeds_of(results, name, row)) for name in DOMAINS}
        for row in ROWS
    }
    kept = {key: COLUMNS[key] for key in ("old_topic", "valid", "served", "forgetting")}
    tables = {
        "Mean of the four domains": table(means, COLUMNS),
        "Perplexity by domain and seed": table(spread, dict.fromkeys(DOMAINS) | {n: (n, "") for n in DOMAINS}),
        "From version 0": table(shipped_rows(results), each | kept),
        **{name: table(rows, COLUMNS) for name, rows in by_domain.items()},
    }
    text = "\n\n".join(f"## {title}\n\n{body}" for title, body in tables.items())
    (folder / "tables.md").write_text(text + "\n", encoding="utf-8")
    plot(results).savefig(folder / "curves.png", dpi=80)
    print(text)


def plot(results):
    figure = Figure((14, 4.2), layout="constrained")
    quarters, replay, in_a_row = figure.subplots(1, 3)
    for name in dict.fromkeys(key[1] for key in results if key[0] == "quarters"):
        none, whole = (results["row", name, row, 0] for row in (NONE, TRIPLES))
        runs = [none, *(results["quarters", name, count] for count in (1, 2, 3)), whole]
        quarters.plot(range(5), [run["perplexity"] for run in runs], "o-", label=name)
        bare, usual = (results["row", name, row, 0] for row in ("Template", "Template + replay"))
        runs = [bare, results["replay", name, 0.5], usual, results["replay", name, 2]]
        for key, style, label in (("perplexity", "o-", name), ("old_perplexity", "s--", f"{name}: old domain")):
            replay.plot((0, 0.5, 1, 2), [run[key] / none[key] for run in runs], style, label=label)
    updates = [step for language in ("en", "zh") for step in results["in_a_row", language]["steps"]]
    for name, language in DOMAINS.items():
        first = name == next(other for other in DOMAINS if DOMAINS[other] == language)
        for key, style in (("perplexity", "o-"), ("old_perplexity", "s--"))[: 1 + first]:
            values = [results["row", name, NONE, 0][key]]
            for step in updates:
                values.append(step[name][key] if name in step else values[-1])
            label = name if key == "perplexity" else f"old domain ({language})"
            in_a_row.plot([value / values[0] for value in values], style, label=label)
    quarters.set(title="Attributes added, triples alone", xlabel="quarters", ylabel="perplexity", xticks=range(5))
    replay.set(title="Templates with replay", xlabel="replay ratio", ylabel="perplexity, relative to no update")
    in_a_row.set(title="Four domains in a row, with passages", ylabel="perplexity, relative to no update")
    in_a_row.set_xticks(range(5), ["start", *DOMAINS], fontsize=8)
    for axes in figure.axes:
        axes.legend(fontsize=8)
    return figure
