import click
import pytest

from ids_fs.cli.launcher import as_typed


@click.command()
@click.argument("file")
@click.argument("run_ids", nargs=-1)
@click.option("--split-seed")
@click.option("--log-model/--no-log-model")
@click.option("--json", is_flag=True)
def command(**_):
    pass


@pytest.mark.parametrize(
    ("launched", "typed"),
    [
        ("--split_seed 1", "--split-seed 1"),
        ("--split_seed=a_b", "--split-seed a_b"),
        ("--split-seed --a_b", "--split-seed --a_b"),
        ("--log_model False --json True", "--no-log-model --json"),
        ("--log-model=true --json false", "--log-model"),
        ("--no_log_model", "--no-log-model"),
        ("--no_log_model True x", "--no-log-model x"),
        ("--no_log_model False x", "--log-model x"),
        ("--json nsga2", "--json nsga2"),
        ("--json=maybe", "--json=maybe"),
        ("--run_ids a,b --file x,y", "x,y a b"),
        ("--unknown 1 -- --json false", "--unknown 1 -- --json false"),
    ],
)
def test_the_launchers_arguments_are_read_as_typed(launched, typed):
    assert as_typed(command, launched.split()) == typed.split()
