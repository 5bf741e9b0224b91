"""REST routes, the console and the command line."""
