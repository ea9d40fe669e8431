from taxikit.cli import main

raise SystemExit(main())
