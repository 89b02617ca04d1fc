import sys

if not sys.flags.safe_path:
    del sys.path[0]  # or a user's file, such as random.py, would shadow a library

from heurlens.cli.app import main

main()
