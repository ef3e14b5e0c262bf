"""The rows of the table."""

from dataclasses import dataclass

LAYOUT = "{:<62} {:>11} {:>11} {:>7} {:>9}  {}"
HEADING = LAYOUT.format("", "ours", "against", "ratio", "target", "").rstrip()


@dataclass
class Row:
    label: str
    ours: str
    against: str = ""
    ratio: str = ""
    target: str = ""
    missed: bool = False

    def __str__(self):
        verdict = "MISSED" if self.missed else "met" if self.target else ""
        return LAYOUT.format(self.label, self.ours, self.against, self.ratio, self.target, verdict).rstrip()


def milliseconds(seconds):
    return f"{seconds * 1000:,.2f} ms" if seconds < 0.1 else f"{seconds * 1000:,.0f} ms"


def time_row(label, ours, against, target=None):
    row = Row(
        label,
        milliseconds(ours),
        milliseconds(against),
        f"{ours / against:.{2 if ours > against / 10 else 3}f}x",
    )
    if target:
        row.target, row.missed = f"{target}x", ours / against > target
    return row


def memory_row(label, peaks, target_mib):
    name = max(peaks, key=peaks.get)
    mib = peaks[name] / 1024
    return Row(
        f"{label}: the largest process, {name}",
        f"{mib:.1f} MiB",
        "",
        "",
        f"{target_mib} MiB",
        mib > target_mib,
    )
