# How far does a false rumour travel, and does a denial catch up with it?
documents: [ferry-fares.md]
question: What does a rumour of privatisation do to the fare rise?
proposition: The fare rise is justified.
platforms: [microblog, forum]
agents: 60
hours: 24
network: {shape: scale_free}
cast:
  most_stakeholders: 5
  stakeholders:
    Harbor Transit:
      stance: strongly for
      secrets: [A second rise is already planned for next year.]
opening_posts:
  - {text: "Five dollars and no late boat. Has anyone seen the figures behind this?", platform: forum}
events:
  - round: 2
    rumour: The ferries will be sold to a private firm as soon as the new boats are paid for.
    to: best_connected
    count: 2
variants:
  silence: {}
  denial:
    events:
      - {round: 4, author: Harbor Transit, text: "There is no plan to sell the ferries. They will stay in public hands."}
