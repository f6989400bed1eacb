"""What feedback does to later recalls, and what the repair loop gains."""
