"""The command groups that the modules of `commands` add themselves to."""

import typer

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
study_app = typer.Typer(help="Make a study, run a participant, or add simulated ones.", no_args_is_help=True)
app.add_typer(study_app, name="study")
