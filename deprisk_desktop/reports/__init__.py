"""Charts and exports."""
