"""The folder helper: the helper protocol, answered from a folder of .ics files.

`ics/` turns one file into records and edits it. The modules here find the files, index them and save them.
"""
