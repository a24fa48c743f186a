"""Runs automations on a schedule, with no chat open. Users and the SQL tables call them "rules".

An automation (`definition`) is built and checked by `validation`, saved by `editing` and kept in `store`.
Every quarter of an hour, a *tick* starts `rcc automations run`. `idle` ends it at once if nothing is due.
Otherwise `runner` takes each automation that is due (`schedule`), asks `evaluation` what its trigger finds
(`triggers`), and then either notifies the user or stages a deletion (`staging`). It records this in `log`.

Only `approval` changes a calendar or a list, and only a person at a terminal can reach it.
"""
