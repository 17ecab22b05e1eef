"""A section for a saved model."""

from yelpfe.models.model import Model
from yelpfe.models.scores import Scores
from yelpfe.models.storage import model_folder, read_model
from yelpfe.models.strongest import TermWeight
from yelpfe.reporting.blocks import BLUE, GREY, ORANGE, Bar, Bars, Block, Cell, Grid, Section, Table, counted, percent
from yelpfe.reporting.provenance import described, filters_of, other_rows
from yelpfe.store.split import BY_ID
from yelpfe.store.targets import Label
from yelpfe.store.view import View

KINDS = {"sgd": "A linear model (SGD)", "nb": "A Naive Bayes model", "forest": "A random forest"}
TERMS_SHOWN = 12
CLASSES_SHOWN = 8
OUTDATED = "This model was trained before the store last changed. These figures are of the reviews that it held then."


def model_section(view: View, name: str) -> Section:
    model = read_model(model_folder(view.location, name))
    scores = model.scores
    blocks: list[Block] = []
    if scores.test_rows:
        blocks += [_against_baseline(model), _other_scores(scores), *_by_class(scores)]
    return Section(f"Model “{name}”", _lead(model), blocks + _strongest(model), caveat=_caveat(view, model))


def _caveat(view: View, model: Model) -> str:
    filters = described(model.filters)
    if model.trained_on != view.manifest.rows_digest:
        return OUTDATED + f" Its filters were: {filters}." * bool(filters)
    return "" if filters == filters_of(view) else other_rows(filters)


def _lead(model: Model) -> str:
    inputs = ", ".join([*["terms"] * model.uses_terms, *model.covariates.groups])
    trained = (
        f"{KINDS.get(model.kind, model.kind)} that predicts {model.target.name} from {inputs}. "
        f"It was trained on {counted(model.training_rows, 'review')}"
    )
    if not model.scores.test_rows:
        return f"{trained}. There are no test rows, and so no scores."
    split = f"split by {model.split.by}" if model.split.by in BY_ID else f"those from {model.split.by} on"
    return f"{trained} and scored on {counted(model.scores.test_rows, 'other')} ({split})."


def _against_baseline(model: Model) -> Bars:
    shares = (("Model", model.scores.accuracy, BLUE), ("Baseline", model.scores.baseline_accuracy, GREY))
    return Bars(
        "Accuracy on the test rows",
        [Bar(label, share or 0, percent(share), colour) for label, share, colour in shares],
        f"The baseline always answers “{model.commonest_class}”, the commonest class in training.",
        full_length=1,
    )


def _other_scores(scores: Scores) -> Table:
    shares = {
        "Balanced accuracy": scores.balanced_accuracy,
        "Macro F1": scores.macro_f1,
        "Five-star or not": scores.five_star_accuracy,
        "Polarity (three-star reviews left out)": scores.polarity_accuracy,
    }
    rows = [[name, percent(share)] for name, share in shares.items() if share is not None]
    if scores.mae is not None:
        rows.append(["Mean absolute error, in stars", f"{scores.mae:.3f}"])
    return Table("Other scores", ["Score", "Value"], rows)


def _by_class(scores: Scores) -> tuple[Grid, Table]:
    every = scores.per_class
    shown = sorted(sorted(range(len(every)), key=lambda number: -every[number].rows)[:CLASSES_SHOWN])
    cut = f"The {len(shown)} largest of {len(every):,} classes. " * (len(shown) < len(every))
    confusion, rows = {}, []
    for number in shown:
        one, counts = every[number], scores.confusion_matrix[number]
        confusion[str(one.label)] = [Cell(counts[other] / max(one.rows, 1), f"{counts[other]:,}") for other in shown]
        rows.append([str(one.label), f"{one.rows:,}", *map(percent, (one.precision, one.recall, one.f1))])
    note = f"{cut}Rows are true classes and columns predicted ones. The shade is the share of the row."
    return (
        Grid("Confusion matrix", confusion, list(confusion), note),
        Table("By class", ["Class", "Rows", "Precision", "Recall", "F1"], rows, cut),
    )


def _strongest(model: Model) -> list[Block]:
    """With one direction, both of its ends. With one for each class, what speaks for the largest classes."""
    labels = list(dict.fromkeys(term.label for term in model.terms))
    ends: list[tuple[Label | None, Label | None, int]]
    if len(labels) == 1:
        towards, away = ("more stars", "fewer stars") if labels[0] is None else (labels[0], model.classes[0])
        ends = [(labels[0], towards, 1), (labels[0], away, -1)]
    else:
        sizes: dict[Label | None, int] = dict(zip(model.classes, model.class_sizes, strict=True))
        ends = [(label, label, 1) for label in sorted(labels, key=lambda label: -sizes[label])[:CLASSES_SHOWN]]
    return [
        Bars(f"Strongest terms for {favoured}", bars)
        for label, favoured, sign in ends
        if (bars := _bars([term for term in model.terms if term.label == label], sign))
    ]


def _bars(terms: list[TermWeight], sign: int) -> list[Bar]:
    strongest = sorted((term for term in terms if sign * term.weight > 0), key=lambda term: -abs(term.weight))
    return [
        Bar(term.term, abs(term.weight), f"{term.weight:+.2f}", BLUE if sign > 0 else ORANGE)
        for term in strongest[:TERMS_SHOWN]
    ]
