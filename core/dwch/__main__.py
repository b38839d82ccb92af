"""`python -m dwch`."""

from dwch.core.cli import main

raise SystemExit(main())
