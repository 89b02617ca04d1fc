import sys

if not sys.flags.safe_path:
    del sys.path[0]  # or a file of the user's, such as random.py, would stand in for a library

from heurlens.cli.app import main

main()
