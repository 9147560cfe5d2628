import pytest

from scintime_bench.config.options import GROUPS, Options, literal, substitute


@pytest.mark.parametrize("group", GROUPS)
def test_packaged_options_read_as_hydra_composes_them(group):
    options = Options()
    for name, path in options.files[group].items():
        if b"defaults:" not in path.read_bytes():
            composed = substitute(
                options._compose(group, name), "{here}", literal(str(path.parent))
            )
            assert options.read(group, name) == composed
