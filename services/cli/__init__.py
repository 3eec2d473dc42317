"""The `tds` command. Only this package prints and exits."""
