# Should the company apologise, or say nothing? For a first look on the embedded model, add
# --agents 10 --rounds 4 --replicates 3, which makes about 100 turns.
documents: [water-notice.md]
question: Should Larkfield Water apologise, or stay silent?
proposition: Larkfield Water is acting responsibly.
agents: 60
hours: 72
clock: {minutes_per_round: 480, start: 2030-01-07 06:00}
replicates: 5
cast:
  most_stakeholders: 3
  stakeholders:
    Larkfield Water:
      stance: strongly for
      bio: You are the water company. You are proud of your record, and of your repair crews.
      reason: We followed the rules, fixed the fault quickly and looked after our customers.
      activity: 0  # It speaks only as a variant says.
    Riverside Tenants Union:
      stance: strongly against
      reason: They let families drink dirty water for three days, and nobody has paid for it.
    Owen Brandt:
      stance: undecided
      reason: I want to hear the company explain the delay before I judge it.
  segments:
    - name: Households
      share: 4
      bio: You had to boil your water for a week.
      stances: {strongly against: 1, against: 1, undecided: 1, for: 1}
    - name: Cafe and shop owners
      share: 3
      bio: Your business lost a week of takings.
      stances: {against: 1, undecided: 1, for: 1}
announcement: {author: Larkfield Water, round: 2}
variants:
  silence: {}
  apology: {announcement: apology.md}
