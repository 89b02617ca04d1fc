from heurlens.cli.app import main

main()
