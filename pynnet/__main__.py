import sys

from pynnet.cli import main

sys.exit(main())
