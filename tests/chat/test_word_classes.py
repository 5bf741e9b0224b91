from tripletalk.chat.word_classes import classify, learn_word_classes


def test_a_clean_split_pairs_a_core_word_with_its_frequent_company():
    texts = ["visa fee", "visa fee", "visa fee please", "zoo", "um fee", "um fee"] + ["fee", "please"] * 4
    classes = classify([set(text.split()) for text in texts], 60)
    # "um" is rare, but only ever stands beside an attribute word, which makes it normal.
    assert classes.core == {"visa": {"fee"}, "zoo": set()}
    chances = [classes.probability(text) for text in ["visa fee", "zoo", "visa", "um, the fee"]]
    assert chances == sorted(set(chances), reverse=True) and chances[-1] == 0


def test_learned_classes_tell_the_domain_from_everyday_messages():
    things = ["kayak", "canoe", "paddle", "wetsuit", "dinghy", "snorkel", "皮划艇"]
    questions = [pattern.format(thing) for pattern in ["how do I hire a {}", "what is the {} fee"] for thing in things]
    classes = learn_word_classes(questions)
    assert classes.probability("any wetsuit left?") >= 0.5
    assert classes.probability("有皮划艇吗") >= 0.5
    assert classes.probability("what is the time") < 0.5
