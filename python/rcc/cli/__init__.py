"""The command line. Each group of commands has a module, and `app` puts them together."""
