"""Episodes, which record what an agent did, and skills, the procedures that successful episodes share.

`episodes` stores and reads episodes, and `find` reads skills and picks those that fit a task, by
`task_match`. The rest is pure computation, which consolidation runs: `steps` parses episodes, `clusters`
groups them, `alignment` or the LLM (`prompts`) writes a `procedure`, `refine` tests its versions, and
`cautions` adds what failures teach. `tools` tells lookups and hand-offs from changes, and `heading` names a
skill. `advice` marks the lessons that are drafted from use.
"""
