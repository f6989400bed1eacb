"""Verified admission: its error rates, FEVER-symmetric with a local solver, and transfer to HotpotQA."""
