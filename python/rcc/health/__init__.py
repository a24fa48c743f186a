"""The doctor, which only looks, and the self-test, which writes in a calendar and list of its own."""
