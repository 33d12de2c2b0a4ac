"""How fast mstlink is: against its peers, stage by stage, and on large corpora."""
