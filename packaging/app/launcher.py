"""The frozen app's entry point. The program's name chooses the window or the command line."""

import os
import sys
from pathlib import Path

from whyalike.engine.networks.prepared import MODELS_VARIABLE
from whyalike.engine.runtime import workers

os.environ.setdefault(MODELS_VARIABLE, str(Path(sys._MEIPASS, "models")))

if sys.argv[1:] == [workers.FROZEN_FLAG]:
    workers.serve()
elif Path(sys.executable).stem == "whyalike":
    from whyalike.engine.cli import main

    sys.exit(main())
else:
    from whyalike.gui.app import main

    sys.exit(main())
