"""The doctor, which checks the installation, and the self-test, which writes in its own calendar and list."""
