"""Whether testing a lesson by replay keeps good lessons and turns away bad ones.

`errors` simulates the decision's error rates, and needs no data. `fever` offers true and false sentences from
FEVER-symmetric, which `claims` reads. `transfer` takes what was admitted to HotpotQA, and `tuning` chooses
the prompt. Those three ask `solver`, a local language model that needs torch.
"""
