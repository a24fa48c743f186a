"""Installing the helper, registering with Claude and launchd, and undoing both."""
