"""`python -m tds_services` is the `tds` command."""

from .cli.main import main

if __name__ == "__main__":
    main()
