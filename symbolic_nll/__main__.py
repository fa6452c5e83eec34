import sys

from symbolic_nll.cli import main

sys.exit(main())
