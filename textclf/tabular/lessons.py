"""The built-in worked examples."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from textclf.corpora.tables.attributes import Grid
from textclf.display import product
from textclf.errors import TextclfError
from textclf.evaluation.exhibits import Sheet
from textclf.models.base import Examples, Setup
from textclf.models.bayes import Bayes
from textclf.models.verdicts import Verdicts
from textclf.settings import Settings
from textclf.sparse import Rows
from textclf.tabular import calculator
from textclf.tabular.bayes import multiplied
from textclf.tabular.learners import fit
from textclf.tabular.queries import read_query
from textclf.tabular.settings import TableSettings
from textclf.tabular.table import Table, TableOptions
from textclf.tabular.working import Working, work_out


@dataclass(frozen=True)
class TableLesson:
    title: str
    about: str
    text: str  # rows apart by spaces, and cells by commas
    query: str
    settings: TableSettings
    options: TableOptions = field(default_factory=TableOptions)

    def table(self, options: TableOptions | None = None) -> Table:
        names, *rows = (row.split(",") for row in self.text.split())
        return Table(self.title, Grid(names, rows), options or self.options)

    def working(self) -> Working:
        table = self.table()
        return work_out(fit(table.data, self.settings), read_query(table, self.query).cells)


@dataclass(frozen=True)
class CalculatorLesson:
    title: str
    about: str
    priors: Mapping[str, float]
    likelihoods: tuple[Mapping[str, float], ...] = ()
    says: Mapping[str, str] | None = None

    def working(self) -> Working:
        return calculator.calculate(self.priors, self.likelihoods, self.says)


@dataclass(frozen=True)
class TextLesson:
    title: str
    about: str
    texts: Mapping[str, tuple[str, ...]]  # by class
    query: str

    def working(self) -> Working:
        """By the model that sorts mail, under its Textbook preset."""
        setup = Setup(Settings().textbook(), tuple(self.texts))
        asked = self.query.casefold().split()
        if not asked:
            raise TextclfError("There is nothing to classify; type a few words.")
        texts = [text.split() for own in self.texts.values() for text in own]
        words = list(dict.fromkeys(word for text in (*texts, asked) for word in text))

        def examples(texts: list[list[str]]) -> Examples:
            found = ([words.index(word) for word in text] for text in texts)
            rows = [Rows.single(*np.unique(one, return_counts=True)) for one in found]
            return Examples.new(Rows.stack(rows))

        sizes = list(map(len, self.texts.values()))
        taught = replace(examples(texts), classes=np.repeat(np.arange(len(sizes)), sizes))
        model = Bayes.fit(taught, setup)
        evidence = model.explain(examples([asked]), setup)
        counts = model.counts(np.arange(len(words)), len(sizes))
        table = [
            [word, *(f"{count}/{total}" for count, total in zip(row, model.positions, strict=True))]
            for word, row in zip(words, counts, strict=True)
            if row.any()
        ]
        priors = [
            [name, "; ".join(own), f"{len(own)}/{len(texts)} = {product(log)}"]
            for (name, own), log in zip(self.texts.items(), evidence.base, strict=True)
        ]
        ignored = ", ".join(word for word, row in zip(words, counts, strict=True) if not row.any())
        factors = np.vstack([evidence.base, evidence.weights[evidence.weights.any(1)]])
        verdict = Verdicts.decide(evidence.scores, setup)[0]
        note = ignored and f"Never seen, so ignored: {ignored}."
        steps = [
            Sheet("Priors", "", ["Class", "Texts", "P(class)"], priors),
            Sheet("P(word | class)", note, ["Word", *self.texts], table),
        ]
        return Working([*steps, *multiplied(factors, verdict)], verdict)


Lesson = TableLesson | CalculatorLesson | TextLesson
_TEST = ({"ill": 0.98, "healthy": 0.03},)

LESSONS: dict[str, Lesson] = {
    "text": TextLesson(
        "Bayes on six short texts",
        'Which class does "to není pěkné chladno" belong to?',
        {
            "+": ("je pěkné počasí", "není velmi chladno"),
            "-": ("je chladno", "není pěkné", "velmi chladno", "chladno"),
        },
        "to není pěkné chladno",
    ),
    "weather": TableLesson(
        "Bayes on the weather",
        "Do we play on a sunny, cool, humid and windy day?",
        """outlook,temperature,humidity,wind,play
        sunny,hot,high,calm,no sunny,hot,high,windy,no overcast,hot,high,calm,yes
        rainy,mild,high,calm,yes rainy,cool,normal,calm,yes rainy,cool,normal,windy,no
        overcast,cool,normal,windy,yes sunny,mild,high,calm,no sunny,cool,normal,calm,yes
        rainy,mild,normal,calm,yes sunny,mild,normal,windy,yes overcast,mild,high,windy,yes
        overcast,hot,normal,calm,yes rainy,mild,high,windy,no""",
        "sunny,cool,high,windy",
        TableSettings("bayes", smoothing=0),
    ),
    "rare-illness": CalculatorLesson(
        "A positive test for a rare illness",
        "It fires for 98% of the ill and 3% of the healthy, but only 0.8% are ill.",
        {"ill": 0.008, "healthy": 0.992},
        _TEST,
    ),
    "common-illness": CalculatorLesson(
        "The same test with another prior",
        "Among patients of whom 65% are ill, the same result means much more.",
        {"ill": 0.65, "healthy": 0.35},
        _TEST,
    ),
    "optimal": CalculatorLesson(
        "The Bayes optimal classifier",
        "The most probable hypothesis says yes, and is outvoted.",
        {"h1": 0.4, "h2": 0.3, "h3": 0.3},
        says={"h1": "yes", "h2": "no", "h3": "no"},
    ),
    "one-r": TableLesson(
        "1-R on five rows",
        "Which single attribute tells the most about d?",
        "a1,a2,a3,a4,d 1,red,2,0,0 0,green,1,0,1 0,red,3,0,1 1,red,3,1,0 1,green,1,1,0",
        "1,red,3,0",
        TableSettings("one-r"),
        TableOptions(nominal=True),
    ),
    "choosing-k": TableLesson(
        "The verdict depends on k",
        "At (5, 5) the verdict flips as k goes from 1 to 5, and again at 11.",
        """x,y,shape 5.4,5.3,circle 4.1,5.5,square 5.2,3.8,square 6.3,5.6,square 4.6,6.5,circle
        3.2,4.1,circle 6.9,3.9,circle 6.2,7.1,square 2.6,5.9,circle 4.2,2.4,circle 7.8,5.8,square
        1.5,2.5,circle 0,4.5,circle 2,0,circle 1.2,8,circle 8.8,8.2,square 10,6,square
        7,10,square 9.2,2,square""",
        "5,5",
        TableSettings("knn", k=1, leaf_size=3),
    ),
    "scaling": TableLesson(
        "The nearest neighbour depends on scaling",
        "Unscaled, income drowns age, and the nearest row to (27, 41000) is a 62-year-old.",
        """age,income,buys 25,45000,yes 62,40500,no 22,20000,yes 31,68000,yes 35,33000,yes
        55,25000,no 68,58000,no 50,80000,no""",
        "27,41000",
        TableSettings("knn", k=1, leaf_size=2),
    ),
    "regression": TableLesson(
        "Locally weighted regression",
        "The rent of a flat of 70 square metres, 4 km from the centre.",
        """area,distance,rent 30,1,760 35,6,520 42,3,790 48,9,560 55,2,1090 60,7,780 66,5,960
        75,3,1280 80,10,850 88,6,1170 95,1,1890 110,8,1290""",
        "70,4",
        TableSettings("lwr", k=6, leaf_size=3),
    ),
}
