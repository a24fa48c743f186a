"""Answers the helper protocol from a vdir: a folder whose subfolders (collections) hold .ics files.

`server` dispatches each call. `layout` finds the collections, `collection` tracks each one's files, and
`index` caches what they hold. `saving` writes them. Parsing and editing a file is the job of `rcc.ics`.
"""
