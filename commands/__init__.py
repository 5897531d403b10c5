"""One module per subcommand, each with `add_flags(parser)` and `run_command(flags)`.

Slow imports are lazy, so that `--help` and invalid flags return quickly.
"""
