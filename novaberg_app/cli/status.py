"""`novaberg status`"""

import json

import click

from novaberg_app.embedded.home import Home
from novaberg_app.settings import Settings


@click.command("status")
@click.option("--json", "as_json", is_flag=True, help="For scripts.")
def command(as_json: bool) -> None:
    """Show the processes that run on this home."""
    home = Home(Settings.from_env().home)
    record = home.read_record()
    running = home.is_claimed
    processes = [{"name": process.name, "pid": process.pid} for process in record.processes if process.find()]
    url = Settings.from_env(record.variables).base_url if running and record.variables else None
    flower_url = record.flower_url if running else None
    if as_json:
        click.echo(json.dumps({"running": running, "url": url, "flower_url": flower_url, "processes": processes}))
        return
    state = f"running at {url}, with Flower at {flower_url}" if url else "starting" if running else "not running"
    click.echo(f"Novaberg on {home.path} is {state}.")
    if processes and not running:
        click.echo("`novaberg up` was killed, and these have outlived it. The next one stops them first:")
    for process in processes:
        click.echo(f"  {process['name']:<9}{process['pid']}")
