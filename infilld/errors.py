"""Expected errors. Each message is one line, with the cause and the fix."""


class CommandError(Exception):
    exit_status = 1


class UsageError(CommandError):
    exit_status = 2
