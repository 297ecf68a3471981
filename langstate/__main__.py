from langstate.cli import main

main()
