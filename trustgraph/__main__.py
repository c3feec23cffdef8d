from trustgraph.cli.app import main

main()
