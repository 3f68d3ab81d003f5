"""The subcommands, by subject. Each module declares its arguments, and imports what is heavy only when it runs."""
