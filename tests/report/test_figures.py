import numpy as np
import pandas as pd
import pytest
from report_cases import evidence, large, ordinary, runs

from scintime_bench.report import contents
from scintime_bench.report.figures import curves, heat_maps, penalty, ranks, scores
from scintime_bench.report.figures.canvas import house_style
from scintime_bench.report.figures.looks import choose_looks, short_labels
from scintime_bench.report.findings import Evidence, find


@pytest.fixture(autouse=True)
def _unsaved(monkeypatch):
    """Have each function return its laid-out figure in place of the files."""

    def laid_out(figure, **_):
        figure.draw_without_rendering()
        return figure

    for module in (curves, heat_maps, penalty, ranks, scores):
        monkeypatch.setattr(module, "finish", laid_out)
    with house_style():
        yield


def test_a_method_keeps_one_colour_and_no_two_entries_look_alike():
    variants = [runs("a", [0.2], overrides={"method.params.lag": lag}) for lag in (1, 2)]
    looks = choose_looks(find(evidence(*variants, runs("b", [0.3]))))
    assert looks["a (lag=1)"].colour == looks["a (lag=2)"].colour != looks["b"].colour
    for found in (looks, choose_looks(find(large(25, 1)))):
        assert len({(look.colour, look.marker) for look in found.values()}) == len(found)
        assert len({(look.colour, look.dashes) for look in found.values()}) == len(found)


def test_long_names_fit_two_lines_and_stay_apart():
    labels = short_labels(
        ["x" * 60 + middle + "y" * 60 for middle in "ab"] + ["a_b " * 12]
    ).values()
    assert len(set(labels)) == 3
    assert all(label.count("\n") == 1 and len(label) < 75 for label in labels)


def test_25_long_names_stay_on_the_page_and_off_each_other():
    findings = find(large(25, 2))
    looks, benchmark = choose_looks(findings), findings.benchmarks[0]
    for figure in (
        scores.runtime_figure(benchmark, looks),
        heat_maps.benchmark_heat_map(findings, looks),
        ranks.critical_difference(findings.ranking, looks),
    ):
        axes = figure.axes[0]
        names = [
            text for text in (*axes.texts, *axes.get_yticklabels()) if "method_" in text.get_text()
        ]
        boxes = [text.get_window_extent().padded(-2) for text in names]
        assert len(boxes) == 25
        assert all(box.count_overlaps(boxes) == 1 for box in boxes)
        assert all(figure.bbox.count_contains(box.corners()) == 4 for box in boxes)
        assert axes.bbox.width > 1.5 * figure.dpi


def test_the_runtime_figure_names_what_it_cannot_place():
    findings = find(ordinary())
    axes = scores.runtime_figure(findings.benchmarks[0], choose_looks(findings)).axes[0]
    assert {"poor (not timed)", "slow (timed out)"} <= {text.get_text() for text in axes.texts}
    points = [line for line in axes.lines if line.get_marker() != "None" and line.get_clip_on()]
    assert sorted(line.get_ydata()[0] for line in points) == pytest.approx([0.205, 0.3, 0.51])


def test_the_curve_is_that_of_the_median_seed_and_the_early_panel_ends_at_the_limit():
    logged = evidence(runs("a", [0.5, 0.2, 0.3], recall_limit=0.3))
    findings = find(logged)
    whole, early = curves.curve_figure(findings.benchmarks[0], logged, choose_looks(findings)).axes
    expected = logged.table("2", "precision_recall")["precision"]
    np.testing.assert_array_equal(whole.lines[0].get_ydata(), expected)
    assert early.get_xlim() == (0, 0.3)


def test_the_penalty_figure_counts_the_genes_and_marks_the_modes():
    extras = {"extras/penalty_best_mode": 0.02, "extras/penalty_one_se_mode": 0.05}
    logged = evidence(runs("a", [0.3], **extras))
    genes = pd.DataFrame({"gene": list("ABC"), "best_penalty": [0.02, 0.02, 0.04]})
    path = pd.DataFrame({"penalty": [0.1, 0.05, 0.02], "error": [2, 1.2, 1], "standard_error": 0.2})
    tables = {
        "extras/penalty_search": genes.assign(one_se_penalty=0.05),
        "extras/penalty_curves": genes[["gene"]].merge(path, how="cross"),
    }
    logged = Evidence(
        logged.scores, logged.sweeps, logged.details, lambda _, name: tables.get(name)
    )
    (figure,) = contents.gather(find(logged)).sections["penalties"]
    best, one_se, every, _ = figure.axes
    assert best.patches[0].get_data().values[[0, -1]].tolist() == [2, 1]
    assert (best.lines[0].get_xdata()[0], one_se.lines[0].get_xdata()[0]) == (0.02, 0.05)
    assert every.collections[0].get_segments()[0][:, 1].tolist() == [1, 0.6, 0.5]


def test_a_large_sweep_draws_one_benchmark_of_each_model_first(monkeypatch):
    monkeypatch.setattr(contents, "MAX_DRAWN", 2)
    replicates = [
        runs("a", [0.3], dataset=f"{model}{n}", model=model) for model in "xy" for n in range(3)
    ]
    chapters = contents.gather(find(evidence(*replicates))).chapters
    assert [len(chapter.exhibits) for chapter in chapters] == [5, 1, 1, 5, 1, 1]


def test_too_many_benchmarks_are_pooled_by_dataset_in_the_heat_map(monkeypatch):
    monkeypatch.setattr(heat_maps, "MAX_BENCHMARKS", 2)
    replicates = [
        runs("a", [score], dataset=dataset, overrides={"dataset.replicate": number})
        for dataset, values in (("x", [0.2, "failed", 0.4]), ("y", ["timed_out"]))
        for number, score in enumerate(values)
    ]
    findings = find(evidence(*replicates))
    axes = heat_maps.benchmark_heat_map(findings, choose_looks(findings)).axes[0]
    assert [text.get_text() for text in axes.get_xticklabels()] == ["x", "y"]
    assert [text.get_text() for text in axes.texts] == ["0.300", "timed out"]
