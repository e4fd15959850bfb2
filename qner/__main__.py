from qner.cli import main

main(prog_name="qner")
