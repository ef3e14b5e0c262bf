"""The figures of a whole run, as the tables and the chart of the performance page."""

import math
import re
from html import escape

FIGURES = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
WIDTH, LABELS, LINE, TOP = 960, 520, 24, 34
LOWEST, HIGHEST = 0.004, 4
LEGEND = "Our time as a share of the other's. A bar marks the target."
TICKS = (0.01, 0.1, 0.5, 1, 2)


def table(rows):
    lines = ["| Work | Ours | Against | Ratio | Target |", "|---|--:|--:|--:|---|"]
    for row in rows:
        label = re.sub("^ +", "… ", row.label).replace("|", "\\|")
        target = f"{row.target} {'**missed**' if row.missed else 'met'}" if row.target else ""
        lines.append(f"| {label} | {row.ours} | {row.against} | {row.ratio} | {target} |")
    return "\n".join(lines)


def with_figures(page, machine, sections):
    tables = (f"### {title}\n\n{table(rows)}" for title, rows in sections.items())
    text = "\n\n".join([machine, "![Each time as a share of its peer's](performance.svg)", *tables]) + "\n"
    return FIGURES.sub(lambda _: text, page)


def position(ratio):
    share = math.log(min(max(ratio, LOWEST), HIGHEST) / LOWEST, HIGHEST / LOWEST)
    return round(LABELS + share * (WIDTH - LABELS - 70), 1)


def chart(rows):
    """A dot for each ratio that has a target, and a tick at the target, on a logarithmic scale."""
    shown, heading = [], ""
    for row in rows:
        heading = heading if row.label.startswith(" ") else row.label.split(", against")[0]
        if row.ratio and row.target.endswith("x") and float(row.target[:-1]) <= HIGHEST:
            shown.append((f"{heading}, {row.label.strip()}" if row.label.startswith(" ") else row.label, row))
    height = TOP + LINE * len(shown) + 10
    parts = [f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>']
    parts.append(f'<text x="{LABELS - 12}" y="18" text-anchor="end" fill="#555">{LEGEND}</text>')
    for tick in TICKS:
        x, colour = position(tick), "#888" if tick == 1 else "#e4e4e4"
        parts.append(f'<path d="M{x} 24V{height - 6}" stroke="{colour}"/>')
        parts.append(f'<text x="{x}" y="18" text-anchor="middle" fill="#555">{tick}x</text>')
    for number, (label, row) in enumerate(shown):
        y, x = TOP + LINE * number + LINE // 2, position(float(row.ratio[:-1]))
        colour = "#c2410c" if row.missed else "#1d6fb8"
        words = label if len(label) <= 84 else f"{label[:40]}…{label[-43:]}"
        parts.append(f'<text x="{LABELS - 12}" y="{y + 4}" text-anchor="end">{escape(words)}</text>')
        parts.append(f'<path d="M{position(1)} {y}H{x}" stroke="{colour}" stroke-width="2"/>')
        parts.append(
            f'<path d="M{position(float(row.target[:-1]))} {y - 7}v14" stroke="#222" stroke-width="2"/>'
        )
        parts.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{colour}"/>')
        parts.append(
            f'<text x="{WIDTH - 8}" y="{y + 4}" text-anchor="end" fill="{colour}">{row.ratio}</text>'
        )
    frame = f'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}"'
    return "\n".join([f'<svg {frame} font-family="sans-serif" font-size="12">', *parts, "</svg>\n"])
