"""The neural parts. No SQL and no HTTP."""
