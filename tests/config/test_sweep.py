import pytest
from hydra import compose, initialize_config_dir

from scintime_bench import InputError
from scintime_bench.config.sweep import compose_sweep

pytestmark = pytest.mark.usefixtures("workspace")

POWER = """
    def infer(expression, *, power: float = 1.0):
        return expression.corr().abs() ** power
"""


def rows_of(line, **keywords):
    return compose_sweep([*line.split(), "controls=[]"], **keywords).rows


def names(rows):
    return [row.inference.method.name for row in rows]


def test_the_default_sweep_is_the_four_methods_and_then_the_controls():
    rows = compose_sweep().rows
    assert names(rows) == ["scintime", "onidsc", "singe", "genie3", "random", "variance", "pearson"]
    assert [row.is_control for row in rows] == [False] * 4 + [True] * 3
    assert {(row.dataset.name, row.gold_standard.name) for row in rows} == {
        ("simulated", "planted")
    }


def test_a_control_that_was_asked_for_is_not_added_again():
    assert names(compose_sweep(["method=pearson"]).rows) == ["pearson", "random", "variance"]


def test_lists_ranges_and_globs_multiply():
    rows = rows_of("dataset.n_genes=10,20 method=glob(var*) seed=range(3)")
    found = [(row.config["dataset"]["n_genes"], row.seed) for row in rows]
    assert found == [(n_genes, seed) for n_genes in (10, 20) for seed in range(3)]
    assert set(names(rows)) == {"variance"}
    assert len({row.dataset for row in rows}) == 2


def test_a_setting_applies_to_the_methods_that_have_it():
    rows = rows_of("method=singe,pearson method.params.replicates=2,3")
    assert [row.overrides for row in rows] == [
        {"method.params.replicates": 2},
        {"method.params.replicates": 3},
        {},
    ]


def test_one_value_stands_for_a_list_of_one():
    rows = rows_of("method=singe method.params.penalties=0.01,[0.1,0.2]")
    assert [list(row.inference.method.params["penalties"]) for row in rows] == [[0.01], [0.1, 0.2]]


def test_a_method_that_ignores_pseudotime_has_one_row():
    rows = rows_of("method=singe,pearson pseudotime=given,markers")
    assert [row.inference.orderings for row in rows] == [["given"], ["markers"], []]


def test_onidsc_alone_prefers_markers_and_only_where_there_are_some():
    rows = rows_of("dataset=esc_endoderm,simulated method=onidsc,singe")
    assert [row.inference.orderings[0] for row in rows] == ["markers", "given", "given", "given"]


def test_a_pseudotime_that_the_user_names_outranks_a_datasets_own_markers():
    line = "dataset=esc_endoderm method=onidsc dataset.pseudotime=mine.csv"
    assert rows_of(line)[0].inference.orderings == ["given"]
    assert rows_of(f"{line} dataset.markers=[SOX2]")[0].inference.orderings == ["markers"]


@pytest.mark.parametrize("annotations", [("", ""), (": bool", ": float")])
def test_values_are_checked_with_postponed_annotations_or_with_none(write, annotations):
    signature = "def infer(expression, *, flag{} = True, power{} = 1): ...".format(*annotations)
    write("methods/mine.py", f"from __future__ import annotations\n{signature}")
    (row,) = rows_of("method=mine method.params.flag=no method.params.power=1.5")
    assert row.inference.method.params == {"flag": False, "power": 1.5}
    for value in ("abc", "true"):
        with pytest.raises(InputError, match="cannot take power"):
            rows_of(f"method=mine method.params.power={value}")


def test_one_dataset_name_is_a_list_of_one(write):
    write("conf/method/mine.yaml", "{adapter: pearson, datasets: brain}")
    assert list(rows_of("method=mine")[0].inference.method.datasets) == ["brain"]


def test_settings_may_refer_to_each_other():
    rows = rows_of("method=pearson seed=4 dataset.seed=${seed}")
    assert rows[0].config["dataset"]["seed"] == 4


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("method=genei3", "Did you mean 'genie3'"),
        ("dataset=esc_endoderme", "Did you mean 'esc_endoderm'"),
        ("method=pearson pseudotime=marker", "Did you mean 'markers'"),
        ("gold_standard=escap", "Did you mean 'escape'"),
        ("experiment=defualt", "Did you mean 'default'"),
        ("methods=singe", "Did you mean 'method'"),
        ("sed=1", "Did you mean 'seed'"),
        ("+typo=1", "no setting 'typo'"),
        ("method=singe method.params.replicats=2", "Did you mean 'replicates'"),
        ("method=singe replicates=2", "Did you mean 'method.params.replicates'"),
        ("method=singe method.replicates=2", "Did you mean 'method.params.replicates'"),
        ("dataset.n_gene=5", "Did you mean 'n_genes'"),
        ("method=singe method.params.replicates=many", "cannot take replicates='many'"),
        ("method=glob(zzz*)", "matches nothing"),
        ("seed=0.5", "not a whole number"),
        ("seed=1 seed=2", "set twice"),
        ("cache=true,false", "takes one value"),
        ("singe", "key=value"),
        ("dataset=é", "Quote a value"),
        ("~seed=0", "not supported"),
        ("dataset.seed=${nothing}", "nothing"),
    ],
)
def test_a_mistake_is_named_with_its_fix(line, message):
    with pytest.raises(InputError, match=message):
        compose_sweep(line.split())


def test_a_users_adapter_and_variant_need_no_registration(write):
    write("methods/powered.py", POWER)
    write("elsewhere/method/squared.yaml", "{adapter: powered, params: {power: 2}}")
    rows = rows_of("method=powered,squared", config_dir="elsewhere")
    assert [row.inference.method.params for row in rows] == [{"power": 1.0}, {"power": 2.0}]


def test_an_option_can_extend_a_packaged_one(write):
    write("conf/dataset/large.yaml", "defaults: [simulated]\nn_genes: 77")
    (row,) = rows_of("dataset=large method=pearson")
    assert (row.config["dataset"]["n_genes"], row.gold_standard.name) == (77, "planted")


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("methods/pearson.py", POWER, "same name"),
        ("conf/method/pearson.yaml", "adapter: variance", "same name"),
        ("conf/config.yaml", "seed: 3", "hidden by the package's"),
        ("conf/method/mine.yaml", "{adapter: singe, params: {replicats: 2}}", "'replicates'"),
        ("conf/method/mine.yaml", "{adapter: singe, replicates: 2}", "go under `params`"),
        ("conf/method/mine.yaml", "adapter: [", "Cannot read"),
        ("conf/method/mine.yaml", "{adapter: consensus, params: {methods: [mine]}}", "itself"),
        ("methods/mine.py", "def infer(gold_standard): ...", "asks for the input 'gold_standard'"),
        ("methods/mine.py", "def run(expression): ...", "defines no function 'infer'"),
        ("methods/mine.py", "import absent_library", "absent_library"),
        ("methods/mine.py", "def infer(expression, *, k): ...", "needs a value"),
    ],
)
def test_a_faulty_file_of_the_users_is_refused(write, file, text, message):
    write(file, text)
    with pytest.raises(InputError, match=message):
        rows_of("method=mine")


EXPERIMENT = """
    sweep: {dataset: "simulated,esc_endoderm", seed: [0, 1]}
    arms:
      - {method: onidsc, pseudotime: "given,markers"}
      - {method: genie3, method.params.n_trees: 10}
    datasets:
      esc_endoderm: {method.params.n_trees: 20}
"""


def test_an_experiment_has_arms_and_settings_for_each_dataset(write):
    write("conf/experiment/mine.yaml", EXPERIMENT)
    rows = rows_of("experiment=mine")
    assert names(rows).count("onidsc") == 8
    trees = {row.dataset.name: row.inference.method.params["n_trees"] for row in rows[8:]}
    assert trees == {"simulated": 10, "esc_endoderm": 20}


def test_the_command_line_narrows_an_experiment(write):
    write("conf/experiment/mine.yaml", EXPERIMENT)
    rows = rows_of("experiment=mine dataset=esc_endoderm method=onidsc,pearson seed=5")
    assert names(rows) == ["onidsc", "onidsc", "pearson"]
    assert {(row.dataset.name, row.seed) for row in rows} == {("esc_endoderm", 5)}


@pytest.mark.parametrize("method", ["ppcor", "singe"])
def test_a_dataset_keeps_its_own_arms_even_for_a_method_from_outside(method):
    rows = rows_of(f"experiment=beeline dataset=beeline_gsd method={method}")
    keys = ("n_cells", "dropout_level", "replicate")
    assert [tuple(row.config["dataset"][key] for key in keys) for row in rows] == [
        *((2000, 0, replicate) for replicate in range(8)),
        (2000, 20, 0),
        (2000, 50, 0),
    ]


def test_a_typo_in_an_experiment_is_found_even_when_narrowed(write):
    write("conf/experiment/mine.yaml", EXPERIMENT.replace("n_trees: 20", "n_tree: 20"))
    with pytest.raises(InputError, match="Did you mean 'n_trees'"):
        rows_of("experiment=mine method=genie3")


def test_composing_inside_another_hydra_application_leaves_it_working(write, workspace):
    write("theirs/config.yaml", "answer: 42")
    with initialize_config_dir(str(workspace / "theirs"), version_base="1.3"):
        assert names(rows_of("method=pearson")) == ["pearson"]
        assert compose("config").answer == 42


def test_a_walltime_that_yaml_turned_into_seconds_is_refused(write):
    write("conf/executor/ours.yaml", "backend: slurm\nwalltime: 48:00:00")
    with pytest.raises(InputError, match="172800 has no unit"):
        compose_sweep(["executor=ours"])
    sweep = compose_sweep(["executor=slurm", "executor.walltime=48:00:00"])
    assert sweep.settings.executor.walltime == "48:00:00"
