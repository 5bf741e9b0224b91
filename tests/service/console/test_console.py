import re

from playwright.sync_api import expect

from tripletalk.core.records import Attended, Reply
from tripletalk.core.updates import Example, Outcome

expect.set_options(timeout=20_000)
MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'
SHOP = b"SKU,Name,Price,Cost,Colour\nK-100,Kettle,$49,20,red\nM-100,Mill,$12,5,black\n"


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def submit(page, **values):
    dialog = page.get_by_role("dialog")
    for name, value in values.items():
        dialog.locator(f"[name={name}]").fill(value)
    press(dialog, "Save")
    expect(dialog).to_have_count(0)


def drop(page, content, name="shop.csv"):
    files = page.evaluate_handle(
        "([text, name]) => { const files = new DataTransfer(); files.items.add(new File([text], name)); return files }",
        [content.decode(), name],
    )
    page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": files, "bubbles": True})


def test_signing_in_and_chatting_by_keyboard(page, service):
    service.add(["Kettle", "price", "$49"], ["Kettle", "colour", "red"])
    page.goto("/")
    page.get_by_label("Admin key").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the admin key.")
    page.get_by_label("Admin key").fill(service.key)
    page.keyboard.press("Enter")
    expect(page.get_by_label("Message")).to_be_focused()
    for count, question in enumerate(["Kettle price?", "And the colour?"], 1):
        page.keyboard.type(question)
        page.keyboard.press("Enter")
        expect(page.locator(".reply")).to_have_count(count)
    expect(page.locator(".reply").last).to_have_text(re.compile("colour: red.*knowledge.*version 0.*Kettle · colour"))

    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Value")).to_be_focused()
    page.keyboard.press("Escape")
    press(page, "Sign out")
    expect(page.get_by_label("Admin key")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


def test_attention_is_shown_as_a_heat_map(page, visit, service, monkeypatch):
    attention = (Attended("It is <b>old</b>.", 0.1), Attended("It is red.", 0.9))
    monkeypatch.setattr(service.bot, "reply", lambda *_: Reply("It is red.", "knowledge", "verbatim", 0, (), attention))
    visit("chat")
    page.get_by_label("Message").fill("What colour?")
    page.keyboard.press("Enter")
    sentences = page.locator(".heat span")
    expect(sentences).to_have_text([attended.sentence for attended in attention])
    assert len(set(sentences.evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)"))) == 2
    expect(sentences.last).to_have_attribute("title", "90% of the attention")


def test_a_dropped_file_is_previewed_imported_synced_and_undone(page, visit, service):
    visit("knowledge")
    assert service.key not in page.url
    drop(page, SHOP)
    expect(page.locator(".count.added")).to_have_text("8 added")
    expect(page.get_by_role("checkbox", name="Cost")).not_to_be_checked()
    page.get_by_role("checkbox", name="Colour").uncheck()
    expect(page.locator(".count.added")).to_have_text("6 added")
    assert service.triples() == []
    press(page, "Import")
    expect(page.locator(".list tbody tr")).to_have_count(6)
    imported = service.triples()
    assert {attribute for _, attribute, _ in imported} == {"SKU", "Price", "alias"}

    cut_short = b"SKU,Name,Price,Cost,Colour\nK-100,Kettle,$45,20,red\n"
    page.locator("[type=file]").set_input_files({"name": "shop.csv", "mimeType": "text/csv", "buffer": cut_short})
    expect(page.locator(".sample tbody")).to_have_text(re.compile(r"Kettle.*Price.*\$49 \$45"))
    page.get_by_text("Options", exact=True).click()
    page.get_by_label("Sync:").check()
    expect(page.get_by_role("alert")).to_contain_text("force")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page.get_by_label("Force:").check()
    press(page, "Import")
    expect(page.locator(".list tbody tr")).to_have_count(3)
    page.get_by_role("link", name="History").click()
    press(page.locator(".list tbody tr").filter(has_text="removed"), "Undo")
    expect(page.get_by_role("status")).to_contain_text("Undone")
    assert sorted(service.triples()) == sorted(imported)


def test_an_ambiguous_file_is_explained_and_an_option_settles_it(page, visit, service):
    visit("knowledge")
    drop(page, b"Name,Size,Price\nShirt,M,20\nShirt,L,22\n")
    expect(page.get_by_role("alert")).to_contain_text("row 3 and row 2 are both “Shirt”")
    page.get_by_label("Key column").fill("Size")
    page.keyboard.press("Tab")
    press(page, "Import")
    expect(page.locator(".list")).to_contain_text("Shirt (L)")
    assert ("Shirt (M)", "Price", "20") in service.triples()


def test_facts_are_added_searched_edited_deleted_and_exported(page, visit, service):
    service.add(["Kettle", "price", "$49"], domain="shop")
    visit("knowledge")
    press(page, "Add a fact")
    submit(page, entity="Kettle", attribute="colour", value="red")
    assert {fact.domain for fact in service.store.facts.export()} == {"shop"}
    expect(page.locator("tbody tr")).to_have_count(2)
    page.get_by_label("Search facts").fill("red")
    expect(page.locator("tbody tr")).to_have_count(1)
    press(page, "Edit")
    submit(page, value="dark red")
    expect(page.locator("tbody")).to_contain_text("dark red")
    press(page, "Delete")
    expect(page.get_by_text("Nothing matches.")).to_be_visible()
    press(page, "Undo")
    expect(page.locator("tbody")).to_contain_text("dark red")
    with page.expect_download() as download:
        press(page, "Export")
    assert "Kettle,colour,dark red,shop" in download.value.path().read_text("utf-8-sig")


def test_a_wrong_answer_is_traced_to_its_fact_and_corrected(page, visit, service):
    service.add(["Kettle", "price", "$94"])
    service.ask("Kettle price?")
    visit("conversations")
    page.locator("summary").click()
    page.locator(".citation").click()
    submit(page, value="$49")
    assert service.ask("Kettle price?")["reply"] == "price: $49."
    page.locator(".citation:visible").click()
    expect(page.get_by_role("dialog")).to_contain_text("This fact has changed since")


def test_each_remedy_for_an_unanswered_question(page, visit, service):
    service.add(["Kettle", "price", "$49"])
    for question in ["Kettle colour?", "Kettle colour?", "Boiler price?", "Do you ship?"]:
        service.ask(question)
    visit("unanswered")
    cards = page.get_by_role("article")
    expect(cards.first).to_contain_text("2 times")
    press(cards.first, "Fact")
    submit(page, entity="Kettle", attribute="colour", value="red")
    expect(page.get_by_role("status")).to_contain_text("The bot now says: colour: red.")
    expect(cards).to_have_count(2)
    press(cards.filter(has_text="Boiler"), "Gate test")
    submit(page, entity="Kettle", attribute="price")
    press(cards.filter(has_text="Boiler"), "Alias")
    submit(page, entity="Kettle", value="Boiler")
    expect(cards).to_have_count(1)
    press(cards, "Wording")
    submit(page, attribute="price", question="Is it dear?")
    expect(page.get_by_role("status")).to_contain_text("still has no answer")
    press(cards, "FAQ")
    submit(page, answer="Yes, anywhere.")
    press(page.get_by_role("status"), "Close message")
    press(cards, "Dismiss")
    expect(cards).to_have_count(0)
    assert [test.expected for test in service.store.gate_tests.all()] == [(("Kettle", "price"),)]
    assert service.call("GET", "/v1/attributes/price")["questions"] == ["Is it dear?"]
    assert [(faq.questions, faq.answer) for faq in service.store.faqs.all()] == [(("Do you ship?",), "Yes, anywhere.")]


def test_an_update_is_followed_live_to_its_report(page, visit, service):
    visit("updates")
    press(page, "Start an update")
    expect(page.locator("summary .badge")).to_have_text("queued")
    leases = service.store.leases
    lease = leases.claim(leases.next_due())
    leases.report_progress(lease, "training", 0.4, [(0.2, 2.5), (0.4, 1.25)])
    expect(page.get_by_text("training · 40%")).to_be_visible()
    expect(page.get_by_role("img", name="Training loss went from 2.50 to 1.25")).to_be_visible()
    report = {"summary": ["Nothing got worse."], "gate": {"old_perplexity": 3.14159}}
    example = Example("en", "template", "price <1>", "How much is <E>?", "It is <1>.")
    leases.publish(lease, 0, Outcome("passed", report, {"part": b"weights"}, (example,)))
    expect(page.get_by_text("Nothing got worse.")).to_be_visible()
    page.get_by_text("All figures").click()
    expect(page.get_by_role("row", name="gate › old perplexity 3.142")).to_be_visible()
    page.get_by_text("Sample dialogues").click()
    expect(page.get_by_text("How much is <E>?")).to_be_visible()
    press(page, "Start an update")
    press(page, "Cancel")
    expect(page.locator("summary .badge").first).to_have_text("cancelled")


def test_two_versions_are_compared_and_one_is_rolled_back(page, visit, service):
    service.add(["Kettle", "price", "$49"])
    service.train()
    visit("versions")
    expect(page.get_by_label("Right version")).to_have_value("1")
    page.get_by_label("Question").fill("Kettle price?")
    press(page, "Compare")
    expect(page.locator(".reply")).to_contain_text(["version 0", "version 1"])
    press(page, "Roll back to this")
    expect(page.get_by_role("status")).to_contain_text("Version 0 is active")
    assert service.store.versions.active_id() == 0
    press(page, "Activate")
    expect(page.get_by_role("status")).to_contain_text("Version 1 is active")
    assert service.store.versions.active_id() == 1


def test_markup_stays_text_and_every_page_fits_a_phone(page, visit, service):
    text = MARKUP + "x" * 90
    service.add([text, "price", text], ["Kettle", "price", text], source=text)
    service.call("POST", "/v1/faqs", {"faqs": [{"questions": [text], "answer": text}]})
    service.call("POST", "/v1/passages", {"passages": [text]})
    service.call("POST", "/v1/gate-tests", {"question": text, "expected": [{"entity": text, "attribute": text}]})
    service.ask(text)
    leases = service.store.leases
    lease = leases.claim(service.store.updates.start().id)
    leases.publish(lease, 0, Outcome("passed", {"summary": [text]}, {"part": b"weights"}))
    page.set_viewport_size({"width": 360, "height": 700})

    def check(place="main"):
        expect(page.locator(place)).to_contain_text(MARKUP)
        expect(page.locator("main img, main b")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url

    visit("chat")
    check()
    page.get_by_label("Message").fill(f"Kettle price? {MARKUP}")
    press(page, "Send")
    check(".reply")
    for name in ["Conversations", "Unanswered", "Updates", "Versions", "Knowledge", "FAQs", "Passages", "Gate tests"]:
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("link", name=name)).to_have_attribute("aria-current", "page")
        check()
    drop(page, f"Name,{MARKUP}\nMill,{text}\n".encode(), f"{MARKUP}.csv")
    check(".sample")
