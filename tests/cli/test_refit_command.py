"""The fitter on times that known rates would give, and `convfuse refit` around it."""

import json
import math
import os
import random
from pathlib import Path
from unittest import mock

import pytest
from convfuse import _native
from convfuse._bench.cases import headline
from convfuse._refit import files, fitting, layers, timing
from convfuse._refit.planner import Machine, Planner

TRUTH = {"cycles_per_second": 2e9, "staging_cycles": 9, "direct_product_factor": 1.5, "transform_tile_factor": 1.4}


@pytest.fixture
def planner():
    return Planner(Machine("cpu", "any", 1, "baseline"))


def times_under(planner, values, count):
    with planner.using(values):
        made = [timing.Timing(layer, planner.estimates(layer)) for layer in layers.draw("cpu", count)]
    return fitting.still_listed(planner, made)


def saved_rates(path="convfuse-rates.txt"):
    lines = (line.split() for line in Path(path).read_text().splitlines()[2:])
    return {name: float(value) for name, value in lines}


def test_known_rates_are_found_again_despite_noise_and_outliers(planner):
    shipped, noise = planner.values(), random.Random(0)
    exact = times_under(planner, TRUTH, 120)
    noisy = [
        timing.Timing(
            layer,
            {name: time * noise.lognormvariate(0, 0.02) * noise.choice([1] * 30 + [3]) for name, time in times.items()},
        )
        for layer, times in exact[:90]
    ]
    found = fitting.fit(planner, noisy)
    assert planner.values() == shipped

    # Times fix only the ratio of cycles to the clock.
    for name, value in TRUTH.items():
        if name == "staging_cycles":
            assert found[name] / found["cycles_per_second"] == pytest.approx(value / 2e9, rel=0.15)
        else:
            assert abs(math.log(found[name] / value)) < abs(math.log(shipped[name] / value))
    before = fitting.score(planner, exact[90:])
    with planner.using(found):
        after = fitting.score(planner, exact[90:])
    assert before.median_error > 0.4 and after.median_error < 0.03
    assert after.mean_regret <= min(before.mean_regret, 0.01)


def test_rates_that_the_timings_do_not_determine_stay(planner):
    made = times_under(planner, TRUTH, 20)
    direct = [timing.Timing(layer, {"direct": times["direct"]}) for layer, times in made if "direct" in times]
    shipped, found = planner.values(), fitting.fit(planner, direct)
    changed = {name for name in shipped if found[name] != shipped[name]}
    assert "staging_cycles" in changed
    assert not [name for name in changed if name.startswith(("planar", "strips", "transform", "fourier", "least"))]


def test_exact_times_change_nothing(planner):
    assert fitting.fit(planner, times_under(planner, {}, 9)) == planner.values()


def test_regret_is_the_chosen_time_over_the_best(planner):
    layer = layers.draw("cpu", 1)[0]
    first, second, *_ = planner.estimates(layer)
    times = [{first: 3.0, second: 2.0}, {first: 1.0, second: 2.0}, {second: 1.0}]
    score = fitting.score(planner, [timing.Timing(layer, each) for each in times])
    assert score[1:] == (pytest.approx(0.5 / 3), 0.5, 1)


def test_the_layers_reach_every_algorithm_and_are_not_the_benchmarks(planner):
    drawn = layers.draw("cpu", 360)
    assert drawn[:50] == layers.draw("cpu", 50)
    families = {name.partition("/")[0] for layer in drawn for name in planner.estimates(layer)}
    assert families >= {"direct", "depthwise", "planar", "strips", "winograd", "fft"}
    shapes = {tuple(layer.input_shape[1:]) for layer in drawn + layers.draw("cuda", 72)}
    assert not shapes & {tuple(case.x[1:]) for case in headline()}


def test_saved_timings_give_the_same_rates_again(cli):
    measured = cli("refit", "--layers", 4, "--threads", 1)
    assert measured.status == 0 and "1 held out" in measured.out and "CONVFUSE_RATES=" in measured.out
    machine, timings = files.read_timings("convfuse-timings.json")
    assert machine.threads == 1 and [each.layer for each in timings] == layers.draw("cpu", 4)
    assert cli("refit", "--from", "convfuse-timings.json", "--rates", "again.txt").status == 0
    assert saved_rates("again.txt") == pytest.approx(saved_rates(), rel=0.01)
    assert len(saved_rates()) == len(Planner(machine).rates)


def test_the_committed_timings_open(root):
    machine, timings = files.read_timings(str(root / "benchmarks/zen3_timings.json"))
    assert machine.instruction_set == "avx2" and len(timings) == 360 and all(each.seconds for each in timings)


def test_a_gpu_is_fitted_by_the_same_code(cli, monkeypatch):
    gpusim = pytest.importorskip("gpusim")

    class SlowGpu:
        """Stands in for the clock: every kernel takes twice its estimate."""

        def __init__(self, planner, floats):
            self.planner = planner

        def seconds(self, layer, names):
            return [2 * self.planner.estimates(layer)[name] for name in names]

    monkeypatch.setattr(timing, "Stopwatch", SlowGpu)
    with mock.patch.dict(os.environ, CONVFUSE_WGMMA="0"):
        gpusim.install("sm_80")
        assert cli("refit", "--device", "cuda", "--layers", 4).status == 0
        gpusim.install("sm_90a")
        elsewhere = cli("refit", "--from", "convfuse-timings.json")
    shipped = {f"cuda.{rate.name}": rate.value for rate in _native.rates.table(_native.Device.cuda)}
    assert saved_rates() == pytest.approx(shipped | {"cuda.cycles_per_second": 0.85e9}, rel=0.02)
    assert "mma/" in Path("convfuse-timings.json").read_text()
    assert elsewhere.status == 2 and "but the estimates would be for" in elsewhere.err


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: data.pop("convfuse_timings"), "is not timings that `convfuse refit` wrote"),
        (lambda data: data.update(convfuse_timings=2), "convfuse_timings is 2, but must be 1"),
        (lambda data: data["machine"].update(instruction_set="sve9"), "with sve9, which this machine lacks"),
        (lambda data: data["layers"][1].update(groups=7), "layers[1] is no valid layer"),
        (lambda data: data["layers"][1].update(nanoseconds={"direct": 0}), "layers[1].nanoseconds.direct is 0"),
        (lambda data: data["layers"][1].update(nanoseconds={"gone": 5}), "3 layers have times of known candidates"),
    ],
)
def test_unusable_timings_are_refused(cli, planner, spoil, message):
    files.write_timings("t.json", planner.machine, times_under(planner, {}, 4))
    data = json.loads(Path("t.json").read_text())
    spoil(data)
    Path("t.json").write_text(json.dumps(data))
    done = cli("refit", "--from", "t.json")
    assert done.status == 2 and message in done.err and not Path("convfuse-rates.txt").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--layers", 3], "--layers is 3, but must be from 4"),
        (["--from", "t.json", "--threads", 2], "--threads has no use with --from"),
        (["--rates", "a", "--timings", "a"], "another output"),
        (["stray"], "unrecognized arguments: stray"),
    ],
)
def test_unusable_arguments_are_refused(cli, arguments, message):
    done = cli("refit", *arguments)
    assert done.status == 2 and message in done.err
