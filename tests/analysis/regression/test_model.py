import numpy as np
import pandas as pd
import pytest

from benchmarks.curves import bands_cover
from heurlens.analysis.model.fitting import fit_plan
from heurlens.design.domains import Levels, Range
from heurlens.design.errors import InputError
from heurlens.design.space import Factor, Space
from tests.analysis.regression.studies import METHOD, NODES, SPACE, plan, simulate, study

A, B = {"method": "a"}, {"method": "b"}


def growing(table):
    return (table["method"] == "b") * (table["nodes"] - 100) / 2000 + table["nodes"] / 400


def fitted(given, space=SPACE, effect=growing, **sizes):
    frozen = plan(space, effect, [], {"plan": given}, **sizes).main
    runs = simulate(space, effect, 2, **sizes)
    return fit_plan(frozen, runs, 0.95), runs


def moderated(power=0, **more):
    return {
        "response": {"power": power, "multiply": 10},
        "effects": ["method"],
        "moderators": ["nodes"],
        **more,
    }


def test_the_papers_kind_of_model_equals_least_squares_by_statsmodels():
    import statsmodels.formula.api as smf

    given = moderated(
        -1, effects=[["method", "order"]], codings={"nodes": {"form": "signed_cube_root", "centre": 211}}
    )
    model, runs = fitted(given, instance=None)
    table = runs.table.assign(nodes=np.cbrt(runs.table["nodes"] - 211), y=10 / runs.table["cost"])
    expected = (
        smf.ols("y ~ method * order * nodes", table)
        .fit()
        .params.rename(lambda term: term.replace("[T.", "["))
    )
    ours = model.fit.table.set_index("term")["estimate"]
    assert "method[b]:order[best]:nodes" in ours
    pd.testing.assert_series_equal(
        ours.sort_index(), expected.sort_index(), check_names=False, check_index_type=False
    )
    assert model.terms[list(ours.index).index("method[b]:nodes")] == (("method", "b"), ("nodes", None))


@pytest.mark.parametrize("power", [-1, 0, 0.5, 1])
def test_differences_and_their_errors_match_draws_of_the_coefficients(power):
    model, _ = fitted(moderated(power, codings={"nodes": {"centre": 200}}))
    draws = np.random.default_rng(0).multivariate_normal(
        model.fit.estimates, model.fit.jackknife_covariance * (1 + 2 / 40), 20_000
    )
    beta = pd.DataFrame(draws, columns=model.fit.table["term"]) / 10
    a = beta["Intercept"] + 150 * beta["nodes"]
    b = a + beta["method[b]"] + 150 * beta["method[b]:nodes"]
    a, b = (y ** (1 / power) if power else np.exp(y) for y in (a, b))
    found = model.compare(B, A, {"nodes": 350}).iloc[0]
    assert model.predict(A, {"nodes": 350})["cost"][0] == pytest.approx(a.median(), rel=1e-3)
    for name, expected in (("difference", b - a), ("percent", 100 * (b / a - 1))):
        assert found[name] == pytest.approx(expected.median(), rel=3e-3)
        assert (found[f"{name}_high"] - found[f"{name}_low"]) / 2 == pytest.approx(
            model.pointwise * expected.std(), rel=0.03
        )


@pytest.mark.parametrize("power", [-1, 0, 1])
def test_the_description_suffices_to_compute_a_comparison(power):
    model, _ = fitted(
        moderated(power, effects=[["method", "rate"]], codings={"rate": {"knots": [0.1, 0.5, 0.9]}})
    )
    told = model.description()

    def log_cost(chosen):
        rows = [basis["rows"][chosen[basis["factor"]]] for basis in told["bases"]]
        x = np.array([np.prod([rows[basis][column] for basis, column in term]) for term in told["terms"]])
        u = x @ told["estimates"] / told["multiply"]
        return (np.log(u) / power, x / (power * u * told["multiply"])) if power else (u, x / told["multiply"])

    first, second = [1, 80, 7], [2, 10, 7]
    values = [
        {factor["name"]: factor["values"][i] for factor, i in zip(told["factors"], c, strict=True)}
        for c in (first, second)
    ]
    features = {"nodes": values[0].pop("nodes")}
    del values[1]["nodes"]
    (a, slope_a), (b, slope_b) = log_cost(first), log_cost(second)
    high = a - b + told["simultaneous"] * np.linalg.norm((slope_a - slope_b) @ told["root"])
    assert model.compare(*values, features)["percent_band_high"][0] == pytest.approx(
        100 * np.expm1(high), rel=1e-6
    )


def test_thresholds_lie_where_the_band_leaves_zero():
    model, _ = fitted(moderated())
    for pointwise, band in ((True, "percent"), (False, "percent_band")):
        found = model.thresholds(B, A, "nodes", pointwise).set_index("cost")
        edges = model.compare(B, A, {"nodes": [found.loc["lower", "end"], found.loc["higher", "start"]]})
        assert [edges[f"{band}_high"][0], edges[f"{band}_low"][1]] == pytest.approx([0, 0], abs=1e-3)
        assert (
            found.loc["higher", "end"] == model.instances["nodes"].max() and not found["extrapolated"].any()
        )


def test_a_threshold_past_the_range_is_given_only_on_request_and_labelled():
    model, _ = fitted(
        moderated(), effect=lambda table: (table["method"] == "b") * (500 - table["nodes"]) / 2000
    )
    assert list(model.thresholds(B, A, "nodes")["cost"]) == ["higher"]
    beyond = model.thresholds(B, A, "nodes", extrapolate=True).set_index("cost").loc["lower"]
    assert beyond["extrapolated"] and 490 < beyond["start"] < 560


def test_an_empty_cell_is_reported_and_only_what_needs_it_is_unknown():
    frozen = plan(SPACE, growing, [], {"plan": moderated(effects=[["method", "order"]])}).main
    runs = simulate(SPACE, growing, 2)
    for empty in ("c", "a"):  # an ordinary cell, and one of the reference level
        model = fit_plan(
            frozen, runs.rows((runs.table["method"] != empty) | (runs.table["order"] != "best")), 0.95
        )
        assert "cannot estimate method[c]:order[best]" in model.notes[0]
        assert model.predict({"method": empty, "order": "best"}).isna().all(axis=None)
        known = model.compare(B | {"order": "best"}, A, {"nodes": 300})["percent"][0]
        assert known == pytest.approx(100 * np.expm1(0.1), abs=1)


def test_a_path_keeps_to_combinations_of_dependent_features_that_occur():
    space = Space(
        (METHOD, NODES, Factor("crews", Range(1, 9, integer=True), "feature")), (), (("nodes", "crews"),)
    )
    cells = [(20, 1), (30, 1), (20, 2), (30, 2), *((n, c) for n in (100, 250, 400) for c in (5, 7, 9))]

    def on_grid(table):
        return table.assign(
            **dict(zip(("nodes", "crews"), np.array(cells)[table["instance"] % 13].T, strict=True))
        )

    model, _ = fitted(moderated(moderators=["nodes", "crews"]), space, alter=on_grid)
    assert model.path("nodes").held == {"crews": 7}
    for feature in ("nodes", "crews"):
        assert set(model.path(feature).points[["nodes", "crews"]].itertuples(index=False, name=None)) <= set(
            cells
        )


def test_missing_and_categorical_features_moderate_too():
    space = Space((METHOD, NODES, Factor("layout", Levels(("grid", "ring")), "feature")))

    def effect(table):
        return (table["method"] == "b") * (0.1 * (table["layout"] == "ring") + 0.2 * table["nodes"].isna())

    def blank(table):
        return table.assign(nodes=table["nodes"].where(table["instance"] % 4 > 0))

    model, _ = fitted(moderated(moderators=["nodes", "layout"]), space, effect, alter=blank)
    found = model.compare(
        B, A, pd.DataFrame({"nodes": [100, 100, np.nan], "layout": ["grid", "ring", "grid"]})
    )
    assert np.log1p(found["percent"] / 100).tolist() == pytest.approx([0, 0.1, 0.2], abs=0.01)


def test_settings_that_differ_outside_the_model_are_never_called_equal():
    options = {"plan": {"effects": ["method"]}, "plans": {"bare": {}}}
    result = study(SPACE, lambda table: 0.1 * (table["order"] == "best"), ["method"], options)
    best, first = {"order": "best"}, {"order": "first"}
    assert result.model.compare(best, first)["percent"][0] == pytest.approx(100 * np.expm1(0.1), abs=0.5)
    assert result.named["bare"].compare(best, first).isna().all(axis=None)
    assert result.model.compare(B | best, A | best).equals(result.model.compare(B, A))


def test_an_unknown_level_or_name_is_refused_and_per_cent_needs_positive_costs():
    model, _ = fitted(moderated(1), cost=lambda exponent: exponent - 0.5)
    assert model.compare(B, A)["percent"].isna().all() and model.compare(B, A)["difference"][0] > 0
    for setting in ({"method": "d"}, {"metod": "a"}):
        with pytest.raises(InputError):
            model.predict(setting)


@pytest.mark.slow
def test_bands_cover_at_both_ends_when_noise_grows_with_size():
    assert np.mean([bands_cover(seed) for seed in range(150)], axis=0).min() >= 0.9
