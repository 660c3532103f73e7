"""Leaderboards in the terminal."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from da_bench.report.board import Board
from da_bench.report.escaping import printable
from da_bench.report.layout import LEGEND, Cell, Layout, Table


def make_console() -> Console:
    """Standard output; a file or a pipe has no width to keep to."""
    console = Console(markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 160
    return console


def print_table(console: Console, table: Table) -> None:
    """Print a table, in several parts if it is too wide."""
    widths = [
        max(len(name), *(len(row[i].full) for row in table.rows)) + 2
        for i, name in enumerate(table.header)
    ]
    room = console.width - min(widths[0], console.width // 3)
    fitting = (
        count
        for count in range(len(widths) - 1, 1, -1)
        if all(sum(widths[i : i + count]) <= room for i in range(1, len(widths)))
    )
    for part in table.split(next(fitting, 1)):
        drawn = RichTable(
            box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True
        )
        for i, name in enumerate(part.header):
            drawn.add_column(
                Text(printable(name)),
                justify="left" if part.is_text(i) else "right",
                overflow="fold",
            )
        for row in part.rows:
            drawn.add_row(*map(_styled, row))
        console.print(drawn)
        console.print()


def _styled(cell: Cell) -> Text:
    text = Text(printable(cell.full), style="dim")
    text.stylize("not dim bold" if cell.best else "not dim", 0, len(cell.text))
    return text


def print_boards(boards: Iterable[Board]) -> None:
    """Each board's scores by task, its summary, and its notes."""
    console = make_console()
    for layout in map(Layout, boards):
        console.print(f"{printable(layout.board.title)}: {layout.metric} (%)", style="bold")
        console.print(" ".join(layout.board.remarks), end="\n\n", soft_wrap=True)
        tall = len(layout.by_task.rows) < len(layout.board.tasks)
        print_table(console, layout.by_task.transposed("Task") if tall else layout.by_task)
        print_table(console, layout.summary)
        for number, note in enumerate(layout.notes, 1):
            console.print(f"[{number}] {printable(note)}", soft_wrap=True)
        console.print()
    console.print(LEGEND, style="dim", soft_wrap=True)
