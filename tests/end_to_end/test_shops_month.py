"""A shop syncs its 20,000-row sheet every night for a month, and customers ask every morning."""

import csv
import io
import itertools
import random

ROWS, NIGHTS = 20_000, 30
CHANGED, NEW, DROPPED = 200, 25, 20
CORRECTED_ON, CUT_OFF_ON, REPRICED_ON = 8, 15, 22

BRANDS = ("Alder", "Brisa", "Corvo", "Dunmore", "Elkin", "Farrow", "Galen", "Hollis")
KINDS = ("Kettle", "Lamp", "Blender", "Heater", "Speaker")


class Shop:
    def __init__(self):
        self.random = random.Random(7)
        self.numbers = itertools.count(10_000)
        self.rows = {}
        self.stock_up(ROWS)

    def stock_up(self, count):
        added = []
        for number in itertools.islice(self.numbers, count):
            name = f"{self.random.choice(BRANDS)} {self.random.choice(KINDS)} {number}"
            self.rows[name] = {"SKU": f"P-0{number * 3}", "Name": name, "Price": self.price(), "Cost": "$0.07"}
            added.append(name)
        return added

    def price(self, unlike=None):
        price = f"${self.random.randrange(10, 900)}.{self.random.randrange(10)}0"
        return self.price(unlike) if price == unlike else price

    def reprice(self, name):
        self.rows[name]["Price"] = self.price(unlike=self.rows[name]["Price"])

    def trade(self, sparing):
        """One day's business. Gives the names of the changed, the new and the dropped rows."""
        touched = self.random.sample([name for name in self.rows if name != sparing], CHANGED + DROPPED)
        for name in touched[:CHANGED]:
            self.reprice(name)
        for name in touched[CHANGED:]:
            del self.rows[name]
        return touched[:CHANGED], self.stock_up(NEW), touched[CHANGED:]

    def export(self, rows=None):
        sheet = io.StringIO()
        writer = csv.DictWriter(sheet, ["SKU", "Name", "Price", "Cost"])
        writer.writeheader()
        writer.writerows(list(self.rows.values())[:rows])
        return sheet.getvalue().encode("utf-8-sig")


def sync(bot, sheet, **options):
    fields = {"source": "stock list", "sync": True, **options}
    return bot.http.post("/v1/imports", files={"file": ("stock.csv", sheet)}, data=fields)


def ask_prices(bot, name):
    return [bot.ask(question) for question in (f"What is the price of the {name}?", f"{name}多少钱？")]


def assert_price(bot, name, price):
    english, chinese = ask_prices(bot, name)
    for answer in (english, chinese):
        assert [fact["value"] for fact in answer["facts"]] == [price], (name, answer)
        assert price in answer["reply"]
    assert english["reply"].isascii() and not chinese["reply"].isascii()


def test_a_month_of_nightly_syncs(server):
    bot = server(auto_update=False)
    bot.start()
    shop = Shop()
    facts_per_row = sync(bot, shop.export(), exclude="Cost").json()["added"] // ROWS
    favourite, by_hand = next(iter(shop.rows)), None

    for night in range(1, NIGHTS + 1):
        changed, new, dropped = shop.trade(sparing=favourite)
        if night == REPRICED_ON:
            shop.reprice(favourite)
            changed, by_hand = [*changed, favourite], None
        if night == CUT_OFF_ON:
            refused = sync(bot, shop.export(rows=ROWS // 2))
            assert refused.status_code == 409 and "force" in refused.json()["error"]["message"]
        result = sync(bot, shop.export()).json()
        counts = (result["replaced"], result["added"], result["removed"])
        assert counts == (len(changed), NEW * facts_per_row, DROPPED * facts_per_row), night
        if night == CORRECTED_ON:
            by_hand = "$1.10"
            bot.run("facts", "add", favourite, "Price", by_hand, "--mode", "replace")

        for name in (changed[0], new[0], shop.random.choice(list(shop.rows)[1:])):
            assert_price(bot, name, shop.rows[name]["Price"])
        assert_price(bot, shop.rows[new[1]]["SKU"], shop.rows[new[1]]["Price"])
        assert_price(bot, favourite, by_hand or shop.rows[favourite]["Price"])
        assert [answer["facts"] for answer in ask_prices(bot, dropped[0])] == [[], []]

    stored = list(csv.DictReader(io.StringIO(bot.run("facts", "export"))))
    prices = [(fact["entity"], fact["value"]) for fact in stored if fact["attribute"] == "Price"]
    assert sorted(prices) == sorted((name, row["Price"]) for name, row in shop.rows.items())
    assert not any(fact["attribute"] == "Cost" for fact in stored)
