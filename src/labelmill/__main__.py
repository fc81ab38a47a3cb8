"""`python -m labelmill`."""

import sys

from labelmill.commands.main import main

sys.exit(main())
