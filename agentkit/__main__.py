from agentkit.cli import main

main(prog_name="agentkit")
