"""A report as blocks, and as one HTML file or a PDF. Neither holds or fetches anything but itself."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from deprisk_desktop.domain.errors import DepRiskError
from deprisk_desktop.domain.jobs import Job
from deprisk_desktop.locations import shipped
from deprisk_desktop.reports import figures
from deprisk_desktop.reports.figures import Chart
from deprisk_desktop.reports.files import replacing
from deprisk_desktop.reports.intervals import figure

FORMATS = ("html", "pdf")
MOST_ROWS = 120  # of a table


class Heading(NamedTuple):
    text: str


class Table(NamedTuple):
    rows: Sequence[Sequence[object]]  # with a header


type Block = Heading | Table | Chart | str


@dataclass(frozen=True)
class Document:
    title: str
    blocks: list[Block]


def check_format(path: Path) -> str:
    if (kind := path.suffix.lower().removeprefix(".")) not in FORMATS:
        raise DepRiskError(f"A report is HTML or PDF. Name the file {path.stem}.html or {path.stem}.pdf.")
    return kind


def write(document: Document, path: Path, job: Job) -> None:
    kind = check_format(path)
    with replacing(path) as partial:
        (_write_html if kind == "html" else _write_pdf)(
            document.title, _parts(document, "svg" if kind == "html" else "png", job), partial
        )


def _parts(document: Document, pictures: str, job: Job) -> Iterator[tuple[str, Any]]:
    """Each a kind and its content. A chart is its picture, its numbered caption and its table."""
    charts, number = sum(isinstance(block, Chart) for block in document.blocks), 0
    for block in document.blocks:
        if isinstance(block, Chart):
            job.report("Drawing the figures", number, charts, "figures")
            number += 1
            yield (
                "figure",
                (
                    figures.printed(block, pictures),
                    block.print_height,
                    f"Figure {number}. {block.title}.",
                    block.caption,
                ),
            )
            block = Table(block.table)
        if isinstance(block, Table):
            header, *rows = block.rows
            numeric = [any(not isinstance(row[n], str | None) for row in rows[:MOST_ROWS]) for n in range(len(header))]
            yield (
                "table",
                (
                    [str(name).replace("_", " ") for name in header],
                    [list(map(figure, row)) for row in rows[:MOST_ROWS]],
                    numeric,
                ),
            )
            if len(rows) > MOST_ROWS:
                yield "note", f"The first {MOST_ROWS} of {len(rows):,} rows. Save the figure as CSV for all of them."
        else:
            yield ("heading", block.text) if isinstance(block, Heading) else ("paragraph", block)


def _write_html(title: str, parts: Iterator[tuple[str, Any]], path: Path) -> None:
    from jinja2 import Environment

    environment = Environment(autoescape=True, trim_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    template = environment.from_string(shipped("resources", "report.html").read_text("utf-8"))
    path.write_text(template.render(title=title, parts=parts), "utf-8")


def _write_pdf(title: str, parts: Iterator[tuple[str, Any]], path: Path) -> None:
    import matplotlib
    from reportlab import platypus
    from reportlab.lib.styles import ParagraphStyle
    from reportlab.pdfbase import pdfmetrics, ttfonts

    for name in (font := "DejaVuSans", bold := "DejaVuSans-Bold"):  # the standard fonts have few letters
        pdfmetrics.registerFont(ttfonts.TTFont(name, Path(matplotlib.get_data_path(), "fonts", "ttf", f"{name}.ttf")))

    def words(text: str, size: float = 9, face: str = font, **style: Any) -> Any:
        style = {"fontName": face, "fontSize": size, "leading": 1.35 * size, "spaceAfter": 0.7 * size} | style
        return platypus.Paragraph(escape(text), ParagraphStyle("", **style))

    page = platypus.SimpleDocTemplate(
        str(path), title=title, author="", leftMargin=50, rightMargin=50, topMargin=50, bottomMargin=50
    )
    width, story = page.width - 12, [words(title, 17, bold)]
    for kind, content in parts:
        if kind == "figure":
            picture, inches, name, caption = content
            image = platypus.Image(io.BytesIO(picture), width, width * inches / figures.PRINT_WIDTH)
            above = story.pop() if story[-1].getKeepWithNext() else platypus.Spacer(1, 10)
            story.append(platypus.KeepTogether([above, image, words(name, 9, bold, spaceAfter=1), words(caption, 8)]))
        elif kind == "table":
            header, rows, numeric = content
            longest = [
                min(26, max([4, *map(len, name.split()), *(len(row[n]) for row in rows)])) + 2
                for n, name in enumerate(header)
            ]
            size = min(7.5, 1.62 * width / sum(longest))
            cells = [
                [words(name, size, bold, alignment=2 * right) for name, right in zip(header, numeric, strict=True)]
            ]
            cells += [
                [cell if right else words(cell, size) for cell, right in zip(row, numeric, strict=True)] for row in rows
            ]
            rules: list[Any] = [
                ("LINEABOVE", (0, 0), (-1, 1), 0.5, "black"),
                ("LINEBELOW", (0, -1), (-1, -1), 0.5, "black"),
            ]
            rules += [(f"{side}PADDING", (0, 0), (-1, -1), 1.5) for side in ("TOP", "BOTTOM", "LEFT", "RIGHT")]
            style = [
                *rules,
                ("FONT", (0, 0), (-1, -1), font, size),
                ("ALIGN", (0, 0), (-1, -1), "RIGHT"),
                ("VALIGN", (0, 0), (-1, -1), "TOP"),
            ]
            story.append(
                platypus.Table(
                    cells, [width * n / sum(longest) for n in longest], style=style, repeatRows=1, spaceAfter=10
                )
            )
        else:
            story.append(
                words(content, 13, bold, spaceBefore=12, keepWithNext=True) if kind == "heading" else words(content)
            )

    def number(canvas: Any, _: Any) -> None:
        canvas.setFont(font, 8)
        canvas.drawCentredString(page.pagesize[0] / 2, 28, str(canvas.getPageNumber()))

    page.build(story, onFirstPage=number, onLaterPages=number)
