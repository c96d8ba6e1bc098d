import pytest

from encoders.errors import UsageError
from tune.definition.models import study_models, sweep_axis
from tune.definition.study_files import built_in_studies, load_study


@pytest.mark.parametrize("name", built_in_studies())
def test_built_in_studies_are_valid_and_described(name):
    assert load_study(name).description


@pytest.mark.parametrize("name", ["paper_transformer", "lrt_tbpe_transformer"])
def test_the_papers_size(name):
    settings = load_study(name).settings
    sizes = settings.bars, settings.width, settings.heads, settings.feedforward, settings.layers
    assert (settings.encoder, sizes) == ("lrt_tbpe", (4, 64, 2, 32, 4))


def test_a_setting_that_is_set_is_no_longer_searched():
    study = load_study(
        "lrt_tbpe_transformer", ["Bars=8", "learning-rate=1e-3", "search.width=[8, 16]"]
    )
    assert (study.settings.bars, study.settings.learning_rate) == (8, 0.001)
    assert study.search == {"layers": [1, 2, 3, 4], "width": [8, 16]}
    assert load_study("lrt_tbpe_transformer", ["bars=2", "layers=1", "width=8"]).trials == 0


def test_steps_apply_to_trials_too():
    assert load_study("lrt_tbpe_transformer", changes={"steps": 7}).trial_settings({}).steps == 7


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("widht=8", "no setting is named 'widht'; did you mean width"),
        ("search.lyers=[1]", "did you mean layers"),
        ("bars", "KEY=VALUE"),
        ("bars=0", "bars can't be 0"),
        ("dropout=.nan", "dropout can't be nan"),
        ("encoder=tree", "use one of lrt, lrt_tbpe"),
        ("heads=3", "not a multiple of heads 3"),
        ("search.width=[9]", "width 9 is not a multiple"),
        ("search.width={low: 8, high: 9}", "width 9 is not a multiple"),
        ("search.width={low: 8.5, high: 16}", "in whole numbers"),
        ("search.width={low: 16, high: 8}", "low must be under high"),
        ("search.width={low: 8, high: 16, step: 6}", "whole steps"),
        ("search.dropout={low: 0, high: 0.5, log: true}", "above 0"),
        ("search.dropout={low: 0, high: 1}", "dropout can't be 1"),
        ("search.pooling={low: 0, high: 1}", "pooling is no number"),
        ("search.width={min: 8, max: 16}", "or a range such as"),
        ("search.width=8", "is a list such as"),
        ("search.widht={low: 8, high: 16}", "did you mean width"),
    ],
)
def test_a_wrong_setting_is_explained(assignment, cause):
    with pytest.raises(UsageError, match=cause):
        load_study("lrt_tbpe_transformer", [assignment])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bars: 4", "move it under `settings:`"),
        ("settings: {seeds: 4}", "move it to the top level"),
        ("seeds: 1\nseeds: 2", "line 2 repeats seeds"),
        ("settings:\n\tbars: 4", "line 2 is not valid YAML"),
        ("search: {width: [8]}", "needs a number of trials"),
        ("{search: {widht: [8]}, trials: 0}", "did you mean width"),
        ("settings: {settings: {bars: 2}}", "move it to the top level"),
        ("models: [{settings: {bars: 2}}]", "a list of changed settings"),
        ("trials: 3", "needs something to search"),
        ("claims: [{claim: a, model: lrt_tbpe transformer, beats: x}]", "a claim names .x."),
        ("seeds: !!python/object/apply:builtins.int [3]", "not valid YAML"),
        ("extend: mine.yaml", "in a circle"),
        ("extend: drums_bset", "did you mean drums_best"),
        ("extends: drums_best", "did you mean extend"),
        ("", "holds `name: value` lines"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, text, cause):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        load_study(str(tmp_path / "mine.yaml"))


def test_only_more_trials_or_seeds_keep_a_studys_identity():
    identity = load_study("lrt_tbpe_transformer").identity("data", "code")
    assert (
        load_study("lrt_tbpe_transformer", changes={"trials": 99, "seeds": 9}).identity(
            "data", "code"
        )
        == identity
    )
    assert load_study("lrt_tbpe_transformer", ["dropout=0"]).identity("data", "code") != identity
    assert (
        load_study("lrt_tbpe_transformer", ["search.bars=[2]"]).identity("data", "code") != identity
    )
    assert load_study("lrt_tbpe_transformer").identity("other data", "code") != identity
    assert load_study("lrt_tbpe_transformer").identity("data", "other code") != identity


def names(study):
    return [(model.series, model.name) for model in study_models(study, study.settings)]


def test_any_pair_is_a_study():
    study = load_study("midi_like_lstm")
    assert (study.settings.encoder, study.settings.network) == ("midi_like", "lstm")
    assert study.search == load_study("lrt_lstm").search


def test_the_papers_table_has_its_18_cells_and_a_set_value_applies_to_all():
    study = load_study("paper_table", ["bars=2"], changes={"steps": 3})
    cells = [model.settings for model in study_models(study, study.settings)]
    assert len({(cell.encoder, cell.network) for cell in cells}) == len(cells) == 18
    assert {(cell.bars, cell.steps) for cell in cells} == {(2, 3)}


def test_names_and_series_say_what_differs():
    models = "models=[{width: [8, 16]}, {network: lstm, layers: 1}, {network: lstm, layers: 2}]"
    assert names(load_study("lrt_tbpe_transformer", [models], changes={"trials": 0})) == [
        ("lrt_tbpe transformer", "lrt_tbpe transformer, width 8"),
        ("lrt_tbpe transformer", "lrt_tbpe transformer, width 16"),
        ("lrt_tbpe lstm, layers 1", "lrt_tbpe lstm, layers 1"),
        ("lrt_tbpe lstm, layers 2", "lrt_tbpe lstm, layers 2"),
    ]
    by_tracks = ("lrt_tbpe transformer, by tracks", "lrt_tbpe transformer, by tracks, 25%")
    assert by_tracks in names(load_study("sample_efficiency"))


def test_only_sizes_and_fractions_make_a_curve():
    def axis(sweep):
        return sweep_axis(load_study("lrt_lstm", [f"sweep.{sweep}"], changes={"trials": 0}))

    assert (axis("layers=[1, 2]"), axis("data_fraction=[1, 0.5]")) == (
        "parameters",
        "data_fraction",
    )
    assert axis("bars=[2, 4]") is axis("encoder=[lrt, remi]") is None
    assert len(names(load_study("parameter_efficiency", ["sweep.width=[8, 32]"]))) == 10


def test_a_study_or_one_of_its_models_extends_another(tmp_path):
    (tmp_path / "base.yaml").write_text("{extend: drums_best, settings: {width: 12}, seeds: 2}")
    (tmp_path / "mine.yaml").write_text("{extend: base.yaml, settings: {layers: 1}}")
    mine = load_study(str(tmp_path / "mine.yaml"))
    assert (mine.name, mine.description, mine.seeds, mine.folds[0]) == ("mine", "", 2, "take")
    assert (mine.settings.layers, mine.settings.width, mine.settings.members) == (1, 12, 5)
    (tmp_path / "two.yaml").write_text("models: [{width: 8}, {extend: mine.yaml, members: 2}]")
    two = load_study(str(tmp_path / "two.yaml"))
    plain, extended = (model.settings for model in study_models(two, two.settings))
    assert (plain.members, extended.members, extended.width) == (1, 2, 12)


def test_a_setting_of_the_extending_study_is_no_longer_searched(tmp_path):
    (tmp_path / "mine.yaml").write_text("{extend: lrt_tbpe_transformer, settings: {bars: 2}}")
    assert list(load_study(str(tmp_path / "mine.yaml")).search) == ["layers", "width"]


def test_what_is_inherited_never_cancels_a_files_own_search_or_sweep(tmp_path):
    def load(text):
        (tmp_path / "mine.yaml").write_text(text)
        return load_study(str(tmp_path / "mine.yaml"))

    fixed = "settings: {bars: 2, layers: 1, width: 8}"
    assert load(f"{{extend: lrt_lstm, {fixed}, search: {{dropout: [0.1, 0.2]}}}}").trials == 16
    assert len(names(load("{models: [{extend: drums_best}], sweep: {width: [8, 16, 32]}}"))) == 3
    assert not load("{extend: melody_best, settings: {network: conv}}").claims
    with pytest.raises(UsageError, match="extends melody_best, whose instrument"):
        load("models: [{extend: melody_best}]")
