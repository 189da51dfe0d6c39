# For the scripted model, which knows these markers.
cases:
  - {kind: candour, author: A, proposition: It is right., reader: Anyone., better: Gatewise, worse: Gatefool}
