import multiprocessing
import sys

from labapp.cli.main import main

if __name__ == "__main__":
    multiprocessing.freeze_support()  # the stand-alone program starts itself to use another core
    sys.exit(main())
