"""Installs the helper, registers rcc with Claude and launchd, and undoes both.

`steps` and `uninstall` are the entry points. `install` provides the helper (with `build`, `bundle`,
`signing`, `package` and `installed`), `grants` asks for access, and `clients` registers rcc (with
`registration`, `claude_*` and `launchd`). Every step reports `findings`.
"""
