"""Importing this loads what `rcc call` needs, for a process that tests then fork."""

from importlib import import_module

for module in ("cli.app", "cli.serve", "cli.runtime", "tools.dispatch", "tools.history"):
    import_module(f"rcc.{module}")
for subject in ("event", "reminder", "calendar"):
    import_module(f"rcc.tools.{subject}_writes")
for module in ("dateutil.rrule", "tests.support.dying"):
    import_module(module)
