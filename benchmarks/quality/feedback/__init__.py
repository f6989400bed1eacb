"""What feedback does to later recalls, and what the repair loop gains.

`lasting` gives feedback on half of the questions, and then asks their rephrasings and the other half. `loop`
retries a question under a verifier that says only pass or fail. Both leave out the histories that
`training.same_question` fits on.
"""
