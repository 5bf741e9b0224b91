import json

import pytest

from tripletalk.core.errors import InvalidInput

SHOP = "SKU,Name,Price\nK-1,Kettle,49\nK-2,Kettle,59\nM-1,Mill,12\n"


def entities(reading):
    return list(dict.fromkeys(fact.entity for fact in reading.facts))


def attributes(reading):
    return {fact.attribute for fact in reading.facts}


def test_rows_of_one_name_are_told_apart_by_their_key_which_is_also_an_alias(read, triples):
    assert entities(read(SHOP)) == ["Kettle (K-1)", "Kettle (K-2)", "Mill"]
    assert triples(SHOP)[-3:] == [("Mill", "SKU", "M-1"), ("Mill", "Price", "12"), ("Mill", "alias", "M-1")]
    (table,) = read(SHOP).description.tables
    assert (table.layout, table.entity_column, table.key_column, table.rows) == ("wide", "Name", "SKU", 3)


def test_a_name_keeps_its_key_after_its_twin_is_dropped(read):
    remembered = json.loads(json.dumps(read(SHOP).choices))
    assert entities(read(SHOP.replace("K-2,Kettle,59\n", ""), remembered=remembered)) == ["Kettle (K-1)", "Mill"]


def test_a_name_that_gains_a_twin_is_reported(read):
    reading = read(SHOP + "M-2,Mill,14\n", remembered=read(SHOP).choices)
    assert entities(reading)[2:] == ["Mill (M-1)", "Mill (M-2)"]
    assert "named with their keys: Mill." in reading.description.notes[0]


def test_twins_without_a_key_need_a_choice(read, triples):
    content = "Name,Size,Price\nShirt,M,20\nShirt,L,22\nShirt,L,22\nCap,M,9\n"
    with pytest.raises(InvalidInput, match="row 3 and row 2 are both “Shirt”, but differ in Size, Price"):
        read(content)
    by_size = read(content, key_column="size")
    assert entities(by_size) == ["Shirt (M)", "Shirt (L)", "Cap"]
    assert attributes(by_size) == {"Size", "Price"}
    merged = read(content, key_column="none")
    assert entities(merged) == entities(read(content, remembered=merged.choices)) == ["Shirt", "Cap"]


def test_a_row_number_is_no_alias(read):
    assert attributes(read("id,name,price\n1,Mill,12\n2,Pot,5\n")) == {"id", "price"}


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("Category,Brand name,Product Name,Price\nTea,Acme,Mill,5\nTea,Acme,Pot,6\n", "Product Name"),
        ("货号,类别,商品名称,价格\nA1,厨具,水壶,49\nA2,厨具,茶杯,9\n", "商品名称"),
        ("No,Group,Planet,Moons\n1,inner,Earth,1\n2,inner,Mars,2\n3,inner,Venus,0\n", "Planet"),
        ("SKU,Colour,Price\nA1,red,5\nA2,blue,6\n", "SKU"),
        ("Code,Description,Price\nA1,Tea pot,5\nA2,Pepper mill,6\n", "Description"),
        ("Country,2025,2026\nFrance,1,2\nSpain,3,4\n", "Country"),
    ],
)
def test_the_column_that_names_the_rows(read, content, column):
    assert read(content).description.tables[0].entity_column == column


def test_a_chosen_entity_column_is_remembered_and_missed(read):
    remembered = read(SHOP, entity_column="sku", domain="shop").choices
    assert {fact.subject for fact in read(SHOP, remembered=remembered).facts} == {
        ("shop", key) for key in ("K-1", "K-2", "M-1")
    }
    with pytest.raises(InvalidInput, match="“SKU” named the rows last time"):
        read("Name,Price\nMill,12\n", remembered=remembered)


def test_costs_and_suppliers_stay_private_until_included(read):
    content = "Name,Price,Cost,Supplier,Internal storage,进货价\nPhone,12,5,Acme,64 GB,30\n"
    reading = read(content)
    assert attributes(reading) == {"Price", "Internal storage"}
    assert reading.description.tables[0].left_out == ["Cost", "Supplier", "进货价"]
    included = read(content, include=["supplier"])
    assert attributes(read(content, remembered=included.choices)) == {"Price", "Internal storage", "Supplier"}
    assert len(attributes(read(content, include=["*"], exclude=["Cost"]))) == 4
    assert attributes(read("Course,Cost\nPottery,40\n")) == {"Cost"}


def test_an_exclusion_is_remembered_and_a_mistyped_one_is_refused(read):
    remembered = read(SHOP, exclude=["price"]).choices
    assert attributes(read(SHOP.replace("Price", "PRICE "), remembered=remembered)) == {"SKU", "alias"}
    with pytest.raises(InvalidInput, match=r"no column “prize”\. The columns are: SKU, Name, Price"):
        read(SHOP, exclude=["prize"])


def test_an_excluded_key_is_neither_an_alias_nor_in_a_name(triples):
    assert triples("SKU,Name,Price\nM-1,Mill,12\n", exclude=["SKU"]) == [("Mill", "Price", "12")]


def test_a_long_table_can_leave_out_an_attribute(triples):
    assert triples("entity,attribute,value\nMill,cost,5\nMill,price,9\n", exclude=["Cost"]) == [("Mill", "price", "9")]


def test_a_new_column_is_reported_each_time_and_left_out_until_included(read):
    remembered = read("Name,Price\nMill,12\n").choices
    for _ in range(2):
        reading = read("NAME,PRICE,Buyer\nMill,12,Acme\n", remembered=remembered)
        assert (attributes(reading), reading.description.tables[0].new) == ({"Price"}, ["Buyer"])
        remembered = reading.choices
    assert "Buyer" in attributes(read("Name,Price,Buyer\nMill,12,Acme\n", remembered=remembered, include=["Buyer"]))


def test_a_cell_of_aliases_is_split(triples):
    assert [value for *_, value in triples("Name,Aliases\nMill,grinder; 研磨器\n")] == ["grinder", "研磨器"]


def test_a_row_of_units_joins_the_headings(triples):
    assert triples("Name,Weight,Width,Stock\n,kg,(cm),-\nMill,2,9,4\n") == [
        ("Mill", "Weight (kg)", "2"),
        ("Mill", "Width (cm)", "9"),
        ("Mill", "Stock", "4"),
    ]
