from novaberg_app.cli import main

main(prog_name="novaberg")
