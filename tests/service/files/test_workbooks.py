import io
from datetime import date, datetime, time

import openpyxl
import pytest
import xlwt

from tripletalk.core.errors import InvalidInput, TooLarge

SHOWN = [
    (0.15, "0%", "15%"),
    (1249.5, '"$"#,##0.00', "$1,249.50"),
    (12.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)', "$12.50"),
    (72, "0000", "0072"),
    (1.1, "0.00", "1.10"),
    (2, '0.0 "kg"', "2.0 kg"),
    (49, "General", "49"),
    (0.1 + 0.2, "General", "0.3"),
    (0.00001, "General", "0.00001"),
    (4006381333931, "General", "4006381333931"),
    ("12345678901234567890", "@", "12345678901234567890"),
    (True, "General", "TRUE"),
    (date(2027, 3, 5), "d mmm yyyy", "5 Mar 2027"),
    (date(2027, 3, 5), 'yyyy"年"m"月"d"日"', "2027年3月5日"),
    (datetime(2027, 3, 5, 9, 30), "yyyy-mm-dd hh:mm", "2027-03-05 09:30"),
    (time(14, 30), "h:mm AM/PM", "2:30 PM"),
]


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_xlsx_cells_read_as_shown(triples):
    cases = [*SHOWN, (date(2027, 3, 5), "mm-dd-yy", "2027-03-05")]
    book = workbook(Shop=[[], [None, "Name", "Shown"], *([None, f"Part {n}", case[0]] for n, case in enumerate(cases))])
    for row, (_, number_format, _) in enumerate(cases, 3):
        book["Shop"].cell(row, 3).number_format = number_format
    assert [value for *_, value in triples(saved(book), "shop.xlsx")] == [text for *_, text in cases]


def test_xls_cells_read_as_shown(triples):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Shop")
    for row, (value, number_format, _) in enumerate([("Shown", "General", ""), *SHOWN]):
        sheet.write(row, 0, f"Part {row}" if row else "Name")
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=number_format))
    assert [value for *_, value in triples(saved(book), "shop.xls")] == [text for *_, text in SHOWN]


def test_every_visible_sheet_is_read_and_joined_by_key(read):
    book = workbook(
        Cover=[["Our catalogue"], ["Spring"]],
        Stock=[["SKU", "Stock"], ["K-2", 4]],
        Products=[["SKU", "Name", "Buyer"], ["K-1", "Kettle", "a"], ["K-2", "Kettle", "b"]],
        Help=[["Question", "Answer"], ["Do you ship?", "Yes."]],
        Wages=[["Name", "Pay"], ["Manager", 9]],
        Blank=[],
    )
    book["Wages"].sheet_state = "hidden"
    book["Products"].column_dimensions["C"].hidden = True
    reading = read(saved(book), "shop.xlsx")
    assert {(fact.entity, fact.attribute, fact.value) for fact in reading.facts} == {
        ("Kettle (K-2)", "Stock", "4"),
        *((f"Kettle ({key})", attribute, key) for key in ("K-1", "K-2") for attribute in ("SKU", "alias")),
    }
    assert [faq.answer for faq in reading.faqs] == ["Yes."]
    assert "hidden sheets: Wages" in reading.description.notes[0]
    assert "Skipped the sheet “Cover”" in reading.description.notes[1]


def test_sheets_that_disagree_need_a_choice(triples):
    content = saved(workbook(Old=[["Name", "Price"], ["Mill", 5]], New=[["Name", "Price"], ["Mill", 6]]))
    with pytest.raises(InvalidInput, match="“New”, row 2: the Price of “Mill” is “6”, but “5” in “Old”, row 2"):
        triples(content)
    assert triples(content, sheets=["new"]) == [("Mill", "Price", "6")]


def test_merged_titles_headings_and_cells(triples):
    rows = [["Price list"], ["Name", "Group", "Size"], [None, None, "Width", "Height"], ["Mill", "Kitchen", 5, 9]]
    book = workbook(Shop=[*rows, ["Pot", None, 7]])
    for cells in ("A1:D1", "A2:A3", "B2:B3", "C2:D2", "B4:B5"):
        book["Shop"].merge_cells(cells)
    assert triples(saved(book))[2:] == [("Mill", "Height", "9"), ("Pot", "Group", "Kitchen"), ("Pot", "Width", "7")]


def test_errors_and_formulas_without_a_result_are_reported(read):
    reading = read(saved(workbook(Shop=[["Name", "Colour", "Price"], ["Mill", "red", "#N/A"], ["Pot", "red", "=1+1"]])))
    assert {fact.attribute for fact in reading.facts} == {"Colour"}
    assert "error such as #N/A, in rows 2" in reading.description.notes[0]
    assert "formulas with no result, in rows 3" in reading.description.notes[1]


def test_a_stray_far_cell_is_refused_before_it_fills_memory(read):
    book = workbook(Shop=[["Name", "Price"], ["Mill", 5]])
    book["Shop"]["XFD1048576"] = "x"
    with pytest.raises(TooLarge, match="stray cell"):
        read(saved(book))


def test_a_cut_off_workbook_is_refused(read):
    with pytest.raises(InvalidInput, match="damaged or cut short"):
        read(saved(workbook(Shop=[["Name", "Price"], ["Mill", 5]]))[:2000])
