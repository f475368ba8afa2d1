"""What the deep pass gains at each stage, whether it favours its own rows, and its speed."""

import shutil

import numpy as np
import report
from indexing import distinct_copies
from processes import whyalike

from whyalike.engine import Filter, Library
from whyalike.engine.evaluation import metrics
from whyalike.engine.evaluation.labels import label_folder
from whyalike.engine.evaluation.protocols import own_protocol
from whyalike.engine.store.catalogue import Catalogue
from whyalike.engine.store.writer import open_writer

WORK = report.WORK / "deep"
SETS = {  # The rule for its labels, the results that count, and its measure.
    "holidays": ("holidays", 1000, metrics.average_precision),
    "caltech101": ("folders", 10, lambda right: metrics.precision_at(right, 1)),
    "monuments": ("folders", 10, lambda right: metrics.precision_at(right, 10)),
    "textures": ("folders", 10, lambda right: metrics.precision_at(right, 10)),
}


def partly_deep(whole, rows):
    """A copy of the library in which only these rows have the deep codes."""
    path = WORK / "part.whyalike"
    shutil.rmtree(path, ignore_errors=True)
    shutil.copytree(whole.path, path)
    catalogue, deep = Catalogue(path), whole.views["text"].current.name
    with open_writer(catalogue) as writer:
        shards = [shard for shard in catalogue.shard_list().shards if shard.encoding == deep]
        with writer.transaction():
            writer.drop_shards(shards)
            if len(rows):
                writer.add_shard(deep, rows, whole.snapshot().codes(deep, rows))
    return Library.open(path)


def results(library, queries, top, weights=None, confirm=False):
    """(queries, top) rows, without the query's own."""
    rankings = (library.search(query, Filter(not_files=[query])) for query in queries)
    lanes = (ranking.fused(weights, top, confirm=confirm) for ranking in rankings)
    return np.array([[hit.row for hit in hits] for hits in lanes])


def quality(data, name):
    rule, top, measure = SETS[name]
    labelled = label_folder(data / name, rule, None)
    with Library.open(WORK / f"{name}.lib") as library:
        library.index(data / name, deep=True)
        rows = np.concatenate(list(library.rows_of(labelled.paths).values()))
        classes = np.zeros(rows.max() + 1, int)
        classes[rows] = labelled.classes
        asking = own_protocol(labelled).queries
        queries = [labelled.paths[query] for query in asking]

        def score(found):
            return 100 * measure(classes[found] == labelled.classes[asking, None]).mean()

        for view in ("rgb", "text"):
            alone = score(results(library, queries, top, {view: 1}))
            print(f"| {name}, `{view}` alone | {alone:.1f} |")
        with partly_deep(library, rows[:0]) as shallow:
            before = results(shallow, queries, top)
            print(f"| {name}, no row deep | {score(before):.1f} |")
            print(f"| … confirmed | {score(results(shallow, queries, top, confirm=True)):.1f} |")
        for share in (0.1, 0.5, 0.9):
            deep = rows[np.random.default_rng(0).random(len(rows)) < share]
            with partly_deep(library, deep) as part:
                part._searcher.reader.encode = _from(library)
                found = results(part, queries, top)
            report.at_least(f"{name}, {share:.0%} deep", score(found), round(score(before), 1), "")
            favour = np.isin(found[:, :10], deep).mean() - np.isin(before[:, :10], deep).mean()
            report.at_most("… change in deep rows' share of the top ten", abs(100 * favour), 1, "%")
        print(f"| {name}, all deep | {score(results(library, queries, top)):.1f} |")
        confirmed = results(library, queries, top, confirm=True)
        print(f"| … confirmed | {score(confirmed):.1f} |", flush=True)


def _from(whole):
    """Takes a query's codes from the whole library, which saves encoding each query again."""
    encode = whole._searcher.reader.encode
    return lambda example, lanes, _, progress: encode(example, lanes, whole.snapshot(), progress)


def run(data):
    for name in SETS:
        quality(data, name)


def run_speed(data, count=300):
    folder = distinct_copies("deep", sorted((data / "flowers17").glob("*.jpg")), count)
    library = WORK / "timed.whyalike"
    shutil.rmtree(library, ignore_errors=True)
    whyalike("models", report.WORK / "models", "--deep")
    quick = report.seconds(lambda: whyalike("index", folder, "--library", library), 1)
    deep = report.seconds(lambda: whyalike("index", "--deep", "--library", library), 1)
    report.within(f"The deep pass on {count} small pictures", deep, "the quick pass", quick, 8)
