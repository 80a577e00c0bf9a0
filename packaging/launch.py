"""Where both of an installed app's programs start."""

import runpy
import sys

from deprisk_desktop import cli, process

if sys.argv[1:2] == [process.RUN_MODULE]:
    runpy.run_module(sys.argv[2], run_name="__main__")
else:
    cli.main()
