"""A model as a workbook of live formulas: for one patient, for a list, and to check the copy."""

import io
from collections.abc import Sequence
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name, xl_range_abs
from xlsxwriter.worksheet import Worksheet

from strokerisk.errors import InputError
from strokerisk.export import severe_pressure
from strokerisk.export.description import description, takes
from strokerisk.export.examples import Example, examples
from strokerisk.export.expressions import choose
from strokerisk.export.page.fields import Field
from strokerisk.export.page.wording import wording_of
from strokerisk.export.program import Program
from strokerisk.export.spreadsheet import syntax_for
from strokerisk.model.outputs import LEVEL, NOTE, POINTS, RISK, TIER
from strokerisk.model.schema import Predictor

_MOST_COLUMNS = 16_000
"""Of steps. Excel has 16,384 columns."""
_MOST_ROWS, _FEWEST_ROWS, _LIST_CHARACTERS = 200, 10, 15_000_000
"""The list has as many rows of formulas as keep the file quick to open. Users can fill down."""
_ROW = "\0"
"""Stands for the row's number in a formula of the list."""
_LABELS = {RISK: "Risk", TIER: "Tier", LEVEL: "Level", POINTS: "Points", NOTE: "Note"}
_WORDS = (TIER, LEVEL, NOTE)
_NOTE_ROWS, _WARNING_ROWS = 8, 7
_BLUE, _PALE, _GREY, _RED = "#0b5c8a", "#e8f2f8", "#4f5b66", "#b3261e"


def workbook_bytes(program: Program, title: str) -> bytes:
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True}) as book:
        _Workbook(book, program, title).write()
    return stream.getvalue()


class _Sheet(Worksheet):  # type: ignore[misc]
    def _prepare_formula(self, formula: str, expand_future_functions: bool = False) -> str:
        """Ours use no function newer than Excel 2007, and the search for one is slow."""
        return formula.removeprefix("=")


class _Workbook:
    """Users' words are only ever written with `write_string`, so none becomes a formula."""

    def __init__(self, book: Any, program: Program, title: str) -> None:
        self.book, self.program, self.title = book, program, title
        self.schema = program.model.schema
        self.steps = program.steps.needed_for(program.results.values())
        if len(self.steps) > _MOST_COLUMNS:
            raise InputError("This model is too large for a workbook. Export it as .html or .sql.")
        self.header = book.add_format(
            {"bold": True, "font_color": "white", "bg_color": _BLUE, "valign": "vcenter"}
        )
        self.wrapped = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
        self.hint = book.add_format({"font_color": _GREY, "valign": "vcenter", "indent": 1})

    def write(self) -> None:
        names = ("One patient", "List", "Check", "About", "Workings", "Choices")
        sheets = (self.book.add_worksheet(name, _Sheet) for name in names)
        one, many, check, about, workings, choices = sheets
        self._one_patient(one, workings)
        self._list(many)
        self._check(check, examples(self.program))
        self._about(about)
        for column, predictor in enumerate(self.schema):
            for row, category in enumerate(predictor.categories):
                choices.write_string(row, column, category)
        workings.hide()
        choices.hide()

    def _one_patient(self, sheet: Any, workings: Any) -> None:
        book, card = self.book, self.program.model.card
        first_input = 5
        cells = {
            each.name: f"'One patient'!$B${first_input + at + 1}"
            for at, each in enumerate(self.schema)
        }
        steps = {name: f"Workings!$B${at + 1}" for at, name in enumerate(self.steps)}
        syntax = syntax_for(cells, steps)
        for row, (name, expression) in enumerate(self.steps.items()):
            workings.write_string(row, 0, name)
            _formula(workings, row, 1, syntax.write(expression))

        sheet.hide_gridlines(2)
        for column, width in enumerate((38, 22, 30, 3, 18, 42)):
            sheet.set_column(column, column, width)
        sheet.write_string(0, 0, self.title, book.add_format({"bold": True, "font_size": 16}))
        sheet.write_string(1, 0, wording_of(card).heading, book.add_format({"font_size": 12}))
        cautions = " ".join(
            [*card.cautions, "Fill in the blue cells. Leave blank what is unknown."]
        )
        sheet.merge_range(2, 0, 2, 5, "", self.wrapped)
        sheet.write_string(2, 0, cautions, self.wrapped)
        sheet.set_row(2, _height(cautions, 140))
        for column, words in ((0, "Patient"), (1, ""), (2, ""), (4, "Result"), (5, "")):
            sheet.write_string(first_input - 1, column, words, self.header)

        label = book.add_format({"valign": "vcenter", "text_wrap": True})
        for row, predictor in enumerate(self.schema, start=first_input):
            sheet.set_row(row, max(24, _height(predictor.label, 38)))
            sheet.write_string(row, 0, predictor.label, label)
            sheet.write_blank(row, 1, None, self._input_style(predictor))
            sheet.write_string(row, 2, _hint(predictor), self.hint)
            self._drop_down(sheet, predictor, (row, 1, row, 1))

        blank = f"COUNTA($B${first_input + 1}:$B${first_input + len(self.schema)})=0"
        results = sorted(self.program.results, key=lambda name: name == NOTE)
        for row, name in enumerate(results, start=first_input):
            words = _LABELS.get(name) or f"Probability of {name.removeprefix('p_')}"
            sheet.write_string(row, 4, words, label)
            style = self._result_style(name, bold=True, font_size=14, valign="vcenter")
            if name == NOTE:
                style = self.wrapped
                sheet.merge_range(row, 5, row + _NOTE_ROWS - 1, 5, "", style)
            written = syntax.write(self.program.results[name])
            _formula(sheet, row, 5, f'IF({blank},"",{written})', style)
        warning = f"{severe_pressure.HEADING} {severe_pressure.ADVICE}"
        written = syntax.write(choose(self.program.has_severe_pressure, warning, ""))
        red = book.add_format({"text_wrap": True, "valign": "top", "bold": True, "color": _RED})
        row = first_input + len(results) + _NOTE_ROWS - 1
        sheet.merge_range(row, 4, row + _WARNING_ROWS - 1, 5, "", red)
        _formula(sheet, row, 4, written, red)
        sheet.set_selection(first_input, 1, first_input, 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.protect()  # with no password: it only guards against a slip

    def _list(self, sheet: Any) -> None:
        """The first column is the user's own, for a name or a number."""
        formulas = self._table(sheet, ["id"])
        length = sum(len(formula) for formula, _ in formulas)
        rows = max(_FEWEST_ROWS, min(_MOST_ROWS, _LIST_CHARACTERS // length))
        styles = [self._input_style(each) for each in self.schema]
        for row in range(1, rows + 1):
            for column, style in enumerate(styles, start=1):
                sheet.write_blank(row, column, None, style)
            _fill(sheet, row, 1 + len(self.schema), formulas)
        for column, predictor in enumerate(self.schema, start=1):
            self._drop_down(sheet, predictor, (1, column, rows, column))

    def _check(self, sheet: Any, patients: Sequence[Example]) -> None:
        compared = next(iter(self.program.results))
        formulas = self._table(sheet, ["agrees", f"expected_{compared}"])
        first_result = 2 + len(self.schema)
        for row, example in enumerate(patients, start=1):
            found, expected = f"{xl_col_to_name(first_result)}{row + 1}", f"B{row + 1}"
            same = f"IF(ISNUMBER({expected}),ABS(N({found})-{expected})<1E-6,{found}={expected})"
            _formula(sheet, row, 0, f'IF({same},"yes","NO")')
            cells = [example.results.get(compared), *example.patient.values()]
            for column, cell in enumerate(cells, start=1):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif cell is not None:
                    style = self._result_style(compared) if column == 1 else self.wrapped
                    sheet.write_number(row, column, cell, style)
            _fill(sheet, row, first_result, formulas)

    def _table(self, sheet: Any, leading: list[str]) -> list[tuple[str, Any]]:
        """Head a table of patients, and give a row's formulas with their styles.

        Each row has its own steps, in hidden columns, so that it can be filled down or deleted.
        """
        inputs, results = [each.name for each in self.schema], self.program.results
        shown = [*leading, *inputs, *results]
        address = [f"{xl_col_to_name(at)}{_ROW}" for at in range(len(shown) + len(self.steps))]
        cells = dict(zip(inputs, address[len(leading) :], strict=False))
        syntax = syntax_for(cells, dict(zip(self.steps, address[len(shown) :], strict=True)))

        units = {each.name: f" ({each.unit})" for each in self.schema if _lacks_unit(each)}
        for column, name in enumerate(shown):
            header = name + units.get(name, "")
            sheet.write_string(0, column, header, self.header)
            sheet.set_column(
                column, column, 70 if name == NOTE else min(max(len(header) + 3, 11), 40)
            )
        sheet.set_column(len(shown), len(address) - 1, None, None, {"hidden": True})
        sheet.freeze_panes(1, 1)
        blank = f"COUNTA({cells[inputs[0]]}:{cells[inputs[-1]]})=0"
        return [
            *(
                (f'IF({blank},"",{syntax.write(expression)})', self._result_style(name))
                for name, expression in results.items()
            ),
            *((syntax.write(expression), None) for expression in self.steps.values()),
        ]

    def _about(self, sheet: Any) -> None:
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 120)
        use = [
            "List: type or paste patients into the blue cells, in the units of the headers. For "
            "more patients, select the whole last blue row, by its number, and fill it down.",
            "Check: made-up patients. In a sound copy, every row agrees.",
        ]
        columns = [f"{each.name}: {takes(each)}" for each in self.schema]
        row = 0
        for heading, lines in (
            (self.title, description(self.program.model)),
            ("The sheets", use),
            ("The columns of the list", columns),
        ):
            sheet.write_string(row, 0, heading, self.header)
            for at, line in enumerate(lines, start=row + 1):
                sheet.write_string(at, 0, line, self.wrapped)
                sheet.set_row(at, _height(line, 110))
            row += len(lines) + 2

    def _drop_down(self, sheet: Any, predictor: Predictor, cells: tuple[int, ...]) -> None:
        if predictor.categories:
            column = self.schema.index(predictor)
            choices = xl_range_abs(0, column, len(predictor.categories) - 1, column)
            sheet.data_validation(*cells, {"validate": "list", "source": f"=Choices!{choices}"})

    def _input_style(self, predictor: Predictor) -> Any:
        """Categories are text, or Excel would make a date of '10-12'."""
        look = {"bg_color": _PALE, "border": 1, "border_color": "white", "valign": "vcenter"}
        kind = "@" if predictor.categories else "General"
        return self.book.add_format(look | {"locked": False, "align": "left", "num_format": kind})

    def _result_style(self, name: str, **look: Any) -> Any:
        shown = (
            "General" if name in (*_WORDS, POINTS) else '[<0.0005]"<0.1%";[>=0.9995]">99.9%";0.0%'
        )
        return self.book.add_format({"num_format": shown, "align": "left", **look})


def _height(text: str, width: int) -> int:
    """In points, of text that is wrapped at about `width` characters."""
    return 15 * (len(text) // width + 1)


def _lacks_unit(predictor: Predictor) -> bool:
    return predictor.unit is not None and predictor.unit.casefold() not in predictor.name.casefold()


def _hint(predictor: Predictor) -> str:
    if predictor.categories:
        return "optional" if predictor.screens else ""
    return predictor.with_unit(next(iter(Field(predictor, "").ranges.values())))


def _fill(sheet: Any, row: int, first_column: int, formulas: Sequence[tuple[str, Any]]) -> None:
    for column, (formula, style) in enumerate(formulas, start=first_column):
        _formula(sheet, row, column, formula.replace(_ROW, str(row + 1)), style)


def _formula(sheet: Any, row: int, column: int, formula: str, style: Any = None) -> None:
    """With no stored value, so that a preview which does not calculate shows no risk of 0."""
    sheet.write_formula(row, column, f"={formula}", style, "")
