"""Made-up messages, and small models of text."""

import random

import xlcverify as xv

TOPICS = {
    "ham": "lunch meeting tomorrow thanks notes report café train home later dinner project",
    "spam": "free winner prize cash claim urgent offer bonus click credit cheap déjà",
    "work": "deadline review budget invoice client draft agenda quarter sales team",
}
COMMON = "the a to you and is not for your now we it of on very good e-mail don't 2024 İyi"
JOINTS = [" "] * 8 + [", ", ". ", "!\n", "  ", " - "]


def messages(count=240, classes=("ham", "spam"), words=(3, 24), seed=0):
    draw = random.Random(seed)
    documents, labels = [], []
    for number in range(count):
        label = classes[number % len(classes)]
        pool = TOPICS[label].split() * 2 + COMMON.split() * 2 + " ".join(TOPICS.values()).split()
        chosen = draw.choices(pool, k=draw.randint(*words))
        chosen = [word.upper() if draw.random() < 0.1 else word for word in chosen]
        documents.append("".join(word + draw.choice(JOINTS) for word in chosen).strip())
        labels.append(label)
    return documents, labels


def text_document(weights, bias="-1", classes=("ham", "spam"), others=(), **keys):
    feature = {"name": "text", "kind": "text", "weights": weights, **keys}
    head = {"format": "xlcverify-model", "version": 3, "classes": list(classes), "bias": bias}
    return head | {"features": [feature, *others]}


def text_model(*arguments, **keys):
    return xv.load_model(text_document(*arguments, **keys))


WORDS = {"free": "2", "prize": "1.5", "now": "0.25", "lunch": "-1", "absent": "-50"}
PHRASES = {"good": "2", "not good": "-4", "very good": "1", "bad": "-2", "film": "0.5"}
