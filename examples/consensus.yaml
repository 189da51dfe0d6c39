# Does a divided town come together? The square is the baseline with no network: everyone hears
# the same last five remarks. Run it again with `platforms: [microblog]` and a high `echo_chamber`,
# and compare the variance and polarisation in summary.json.
documents: [ferry-fares.md]
question: Do riders reach a consensus on the fare rise?
proposition: The fare rise is justified.
platforms: [square]
agents: 30
hours: 12
poll_every: 4
cast:
  most_stakeholders: 0
  segments:
    - name: Island commuters
      share: 50
      stances: {strongly against: 2, against: 2, undecided: 1, for: 1}
      ages: [22, 64]
      interests: [fares, getting to work]
    - name: Mainland residents
      share: 30
      stances: {against: 1, undecided: 2, for: 2, strongly for: 1}
      interests: [clean air, taxes]
    - name: Night workers
      share: 20
      stances: {against: 3, undecided: 1}
      ages: [20, 60]
      interests: [late sailings]
