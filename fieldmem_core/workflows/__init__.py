"""Jobs that span several steps."""
