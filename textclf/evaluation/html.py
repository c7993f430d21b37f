"""One self-contained page of a comparison. It is built as a tree, so all text is escaped."""

import math
from collections.abc import Callable, Sequence
from itertools import cycle
from xml.etree.ElementTree import Element, SubElement, tostring

from textclf.display import printable
from textclf.evaluation import curves
from textclf.evaluation.comparison import Comparison
from textclf.evaluation.exhibits import Plot, Sheet, number

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; color: #1c2128; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem }
h2 { font-size: 1.1rem; margin: 1.8rem 0 .4rem } section { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .2rem .6rem; text-align: right; border-bottom: 1px solid #d8dee4 }
th:first-child, td:first-child { text-align: left }
.marked { background: #dff3e4; font-weight: 600 } .warning { background: #fff4d6; padding: .5rem }
figure { display: inline-block; vertical-align: top; width: 460px; margin: 0 1rem 0 0 }
svg { font-size: 12px; max-width: 100% }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555")
_WIDTH, _LEFT, _RIGHT, _TOP, _BOTTOM, _LEGEND_ROW = 460, 64, 440, 12, 280, 18


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    named = {name.strip("_").replace("_", "-"): str(value) for name, value in attributes.items()}
    element = SubElement(parent, tag, named)
    element.text = printable(text)
    return element


def page(title: str, comparison: Comparison, plots: Sequence[Plot], within: float) -> str:
    root = Element("html", lang="en")
    head, body = _add(root, "head"), _add(root, "body")
    _add(head, "meta", charset="utf-8")
    _add(head, "meta", http_equiv="Content-Security-Policy", content=_POLICY)
    _add(head, "title", title)
    _add(head, "style", _STYLE)
    _add(body, "h1", title)
    for warning in comparison.warnings:
        _add(body, "p", warning, class_="warning")
    for remark in comparison.remarks:
        _add(body, "p", remark)
    for sheet in (*comparison.sheets(within), comparison.settings()):
        _table(_add(body, "section"), sheet)
    own = curves.plots(comparison)
    # The classes' plots start a row of their own, so that each pair is side by side.
    for group in ((*plots, *own[:1]), own[1:]):
        block = _add(body, "div")
        for plot in group:
            figure = _add(block, "figure")
            _add(figure, "h2", plot.title)
            _draw(figure, plot)
            _add(figure, "figcaption", plot.note)
    return f"<!DOCTYPE html>\n{tostring(root, 'unicode', method='html')}\n"


def _table(section: Element, sheet: Sheet) -> None:
    _add(section, "h2", sheet.title)
    table, marked = _add(section, "table"), set(sheet.marked)
    for at, cells in enumerate([sheet.headings, *sheet.rows], -1):
        row = _add(table, "tr")
        for column, text in enumerate(cells):
            cell = _add(row, "th" if at < 0 else "td", text)
            if (at, column) in marked:
                cell.set("class", "marked")
    _add(section, "p", sheet.note)


def _axis(
    values: list[float], start: int, end: int, log: bool = False
) -> tuple[Callable[[float], float], list[float]]:
    """Where each value is drawn, and round values to mark."""
    scale: Callable[[float], float] = math.log10 if log else float
    low, high = scale(min(values)), scale(max(values))
    span = high - low or 1
    power = 10.0 ** math.floor(math.log10(span / 6))
    step = 1 if log else next(power * m for m in (1, 2, 5, 10) if power * m >= span / 6)
    first = math.floor(low / step)
    marks = [at * step for at in range(first, max(math.ceil(high / step), first + 1) + 1)]

    def place(value: float) -> float:
        return round(start + (end - start) * (scale(value) - marks[0]) / (marks[-1] - marks[0]), 1)

    return place, [10.0**mark for mark in marks] if log else marks


def _draw(figure: Element, plot: Plot) -> None:
    height = _BOTTOM + 48 + _LEGEND_ROW * len(plot.lines)
    svg = _add(figure, "svg", viewBox=f"0 0 {_WIDTH} {height}", role="img", aria_label=plot.title)
    xs, ys = [0.0, 1.0], [0.0, 1.0]
    if not plot.unit_square:
        xs = [x for line in plot.lines for x in line.x]
        ys = [y for line in plot.lines for ends in (line.y, *line.intervals) for y in ends]
    across, x_marks = _axis(xs, _LEFT, _RIGHT, plot.log_x)
    up, y_marks = _axis(ys, _BOTTOM, _TOP)

    def rule(x1: float, y1: float, x2: float, y2: float, stroke: str, **style: object) -> None:
        _add(svg, "line", "", x1=x1, y1=y1, x2=x2, y2=y2, stroke=stroke, **style)

    for x in x_marks:
        rule(across(x), _TOP, across(x), _BOTTOM, "#e4e8ec")
        _add(svg, "text", number(x), x=across(x), y=_BOTTOM + 16, text_anchor="middle")
    for y in y_marks:
        rule(_LEFT, up(y), _RIGHT, up(y), "#e4e8ec")
        _add(svg, "text", number(y), x=_LEFT - 6, y=up(y) + 4, text_anchor="end")
    _add(svg, "text", plot.x_label, x=(_LEFT + _RIGHT) / 2, y=_BOTTOM + 34, text_anchor="middle")
    turned = f"translate(14 {(_TOP + _BOTTOM) / 2}) rotate(-90)"
    _add(svg, "text", plot.y_label, transform=turned, text_anchor="middle")
    if plot.diagonal:
        rule(_LEFT, _BOTTOM, _RIGHT, _TOP, "#999", stroke_dasharray="4 4")
    for at, (line, colour) in enumerate(zip(plot.lines, cycle(_COLOURS))):
        points = " ".join(f"{across(x)},{up(y)}" for x, y in zip(line.x, line.y, strict=True))
        _add(svg, "polyline", points=points, fill="none", stroke=colour, stroke_width=2)
        for x, y, (low, high) in zip(line.x, line.y, line.intervals, strict=False):
            rule(across(x), up(low), across(x), up(high), colour, opacity=0.5)
            _add(svg, "circle", cx=across(x), cy=up(y), r=3, fill=colour)
        level = _BOTTOM + 54 + _LEGEND_ROW * at
        rule(_LEFT, level - 4, _LEFT + 20, level - 4, colour, stroke_width=3)
        _add(svg, "text", line.name, x=_LEFT + 26, y=level)
