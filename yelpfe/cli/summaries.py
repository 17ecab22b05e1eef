"""The closing summaries of stores, models and scores."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from yelpfe.cli.app import Options
from yelpfe.cli.printing import percent, say, short, show_facts, show_table, suggest
from yelpfe.units import format_duration, format_size

if TYPE_CHECKING:
    from yelpfe.models.model import Model
    from yelpfe.models.scores import Scores
    from yelpfe.store.summary import Info


def show_store(info: "Info", seconds: float | None = None) -> None:
    kept_in = (
        f" ({_counted(info.rejected_by_reason, ': ')}; kept in {short(info.store)}/rejected)" if info.rejected else ""
    )
    fates = f"{info.reviews + info.businesses:,} stored + {info.rejected:,} rejected + {info.filtered:,} filtered out"
    fates += f" + {info.skipped:,} stored already" * bool(info.skipped)
    append = info.last_append
    show_facts(
        f"Store {short(info.store)}",
        {
            "Reviews": f"{info.reviews:,}",
            "Businesses": f"{info.businesses:,}",
            "Rejected": f"{info.rejected:,}{kept_in}",
            "Last append": append and f"{append.added:,} reviews added, {append.skipped:,} skipped as stored already",
            "Rows read": f"{info.read:,} = {fates}",
            "Repeated ids, kept": _counted(info.repeated_ids),
            "Unreadable, now null": _counted(info.unreadable),
            "Missing fields": ", ".join(info.missing_fields),
            "Unused fields": ", ".join(info.unused_fields),
            "Size": f"{format_size(info.size)} in {info.parts:,} part{'s' * (info.parts != 1)}",
            "Settings": _described(info.settings),
            "Filters": "; ".join(
                f"{name} {', '.join(value) if isinstance(value, list) else value}"
                for name, value in info.filters.items()
            ),
            "Used": ", ".join(map(short, info.inputs)),
            "Cut short": ", ".join(map(short, info.cut_short)),
            "Passed over": ", ".join(map(short, info.passed_over)),
            "Models": ", ".join(info.models),
            "Derived": ", ".join(info.derived),
            "Time": seconds and format_duration(seconds),
        },
    )


def _described(settings: Options) -> str:
    shown: Options = settings | {"ngrams": "-".join(map(str, settings["ngrams"]))}
    if isinstance(shown["stop_words"], tuple):
        shown["stop_words"] = f"{len(shown['stop_words']):,} of your own"
    if vocabulary := shown["vocabulary"]:
        shown |= {"vocabulary": f"{vocabulary['size']:,} terms", "hash_bits": None}
    return ", ".join(
        f"{name.replace('_', '-')} {value}".removesuffix(" True") for name, value in shown.items() if value
    )


def _counted(counts: dict[str, int], between: str = " ") -> str:
    return ", ".join(f"{count:,}{between}{name}" for name, count in counts.items())


def model_document(model: "Model") -> Options:
    described: Options = {
        "name": model.name,
        "model": model.kind,
        "target": model.target.name,
        "classes": model.classes,
    }
    described |= {"with": list(model.covariates.groups), "uses_terms": model.uses_terms}
    return described | {"training_rows": model.training_rows} | asdict(model.scores)


def show_model(model: "Model", store: str, seconds: float | None = None) -> None:
    show_facts(
        f"Model {model.name}",
        {
            "Predicts": f"{model.target.name}, with {model.kind}",
            "From": ", ".join([*["terms"] * model.uses_terms, *model.covariates.groups]),
            "Training rows": f"{model.training_rows:,}",
            "Saved in": f"{short(store)}/models/{model.name}",
            "Time": seconds and format_duration(seconds),
        },
    )
    if model.scores.test_rows:
        show_scores(model.scores, f"Scores on {model.scores.test_rows:,} test rows (split: {model.split.by})")
    else:
        say("", "There are no test rows, and so no scores.")


def show_scores(scores: "Scores", title: str) -> None:
    polarity = percent(scores.polarity_accuracy)
    say("")
    show_facts(
        title,
        {
            "Accuracy": percent(scores.accuracy),
            "Baseline": f"{percent(scores.baseline_accuracy)} (always the commonest class)",
            "Balanced accuracy": percent(scores.balanced_accuracy),
            "Macro F1": percent(scores.macro_f1),
            "Mean absolute error": None if scores.mae is None else f"{scores.mae:.3f} stars",
            "Five-star or not": percent(scores.five_star_accuracy),
            "Polarity": polarity and f"{polarity} (three-star reviews left out)",
        },
    )
    labels = [str(one.label) for one in scores.per_class]
    show_table(
        "By class, and the confusion matrix",
        ["class", "rows", "precision", "recall", "F1", *(f"as {label}" for label in labels)],
        (
            [label, one.rows, one.precision, one.recall, one.f1, *confused]
            for label, one, confused in zip(labels, scores.per_class, scores.confusion_matrix, strict=True)
        ),
    )


def suggest_using(model: str, store: str, uses_terms: bool = True) -> None:
    named = [short(store), "--name", model]
    suggest(["predict", *named, "--text", "Cold fries, rude staff."], *[["terms", *named]] * uses_terms)
