version: 2
documents: [fares.md, {path: memo.md, private: [Harbor Transit]}]
question: Will an apology help?
audience: Commuters 60%, Tourists 40%
people: 4
proposition: The fare rise is justified.
agents: 8
rounds: 4
replicates: 2
platforms: [microblog, forum, backchannel]
cast:
  stakeholders: {Harbor Transit: {stance: strongly for}, Elena Marsh: {}}
events: [{round: 2, rumour: The boats are to be sold., count: 2}]
variants:
  silence: {}
  apology: {events: [{round: 3, author: Harbor Transit, text: We are sorry.}]}
